package shop;

import java.util.concurrent.TimeUnit;
import org.apache.http.impl.client.CloseableHttpClient;
import org.apache.http.impl.client.HttpClientBuilder;

/** Each job builds an HTTP client and does not close it, so its evictor thread lives on. */
public final class HttpClientThreads {
    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        HttpClientBuilder builder =
            HttpClientBuilder.create().evictIdleConnections(1, TimeUnit.HOURS);
        Service.serve(4, number -> {
            CloseableHttpClient client = builder.build(); // the place
            if (!leaking) {
                client.close();
            }
        });
    }
}
