package shop;

import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.ByteBuffer;
import org.eclipse.jetty.compression.server.CompressionHandler;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.server.ServerConnector;
import org.eclipse.jetty.util.Callback;

/** The faulty release of Jetty does not close the zstd context of a compressed response. */
public final class JettyZstd extends Handler.Abstract {
    private static final byte[] PAGE = Service.text(8000);

    public static void main(String[] arguments) throws Exception {
        Server server = new Server();
        ServerConnector connector = new ServerConnector(server);
        connector.setHost("127.0.0.1");
        server.addConnector(connector);
        server.setHandler(new CompressionHandler(new JettyZstd()));
        server.start();
        URL page = new URL("http://127.0.0.1:" + connector.getLocalPort() + "/");
        Service.serve(2, number -> {
            URLConnection connection = page.openConnection();
            connection.setRequestProperty("Accept-Encoding", "zstd");
            try (InputStream body = connection.getInputStream()) {
                body.readAllBytes();
            }
            if (!"zstd".equals(connection.getContentEncoding())) {
                throw new IllegalStateException("the response is not compressed");
            }
        });
    }

    @Override
    public boolean handle(Request request, Response response, Callback callback) {
        response.getHeaders().put("Content-Type", "text/html");
        response.write(true, ByteBuffer.wrap(PAGE), callback); // the place
        return true;
    }
}
