package shop;

import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.URL;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLContext;
import org.conscrypt.Conscrypt;

/** With Conscrypt, each refused connection leaves native TLS state to a finalizer. */
public final class ConscryptRefused {
    public static void main(String[] arguments) throws Exception {
        SSLContext tls = Service.isLeaking(arguments)
            ? SSLContext.getInstance("TLS", Conscrypt.newProvider())
            : SSLContext.getInstance("TLS");
        tls.init(null, null, null);
        HttpsURLConnection.setDefaultSSLSocketFactory(tls.getSocketFactory());
        // The port is this program's own, and nothing listens on it.
        try (Socket deaf = new Socket()) {
            deaf.bind(new InetSocketAddress("127.0.0.1", 0));
            URL backend = new URL("https://127.0.0.1:" + deaf.getLocalPort());
            Service.serve(20, number -> isUp(backend));
        }
    }

    private static boolean isUp(URL backend) throws Exception {
        try {
            backend.openConnection().connect(); // the place
            return true;
        } catch (ConnectException refused) {
            return false;
        }
    }
}
