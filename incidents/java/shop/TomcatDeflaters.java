package shop;

import com.fasterxml.jackson.databind.ObjectMapper;
import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.net.URLConnection;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.zip.Deflater;
import java.util.zip.GZIPInputStream;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A web server that warms up. Some requests subscribe to a compressed feed, which never ends. */
public final class TomcatDeflaters extends HttpServlet {
    private static final ObjectMapper JSON = new ObjectMapper();
    private static final Queue<Deflater> FEEDS = new ConcurrentLinkedQueue<>();

    private final boolean leaking;

    private TomcatDeflaters(boolean leaking) {
        this.leaking = leaking;
    }

    public static void main(String[] arguments) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("compression", "force");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "shop", new TomcatDeflaters(Service.isLeaking(arguments)));
        context.addServletMappingDecoded("/*", "shop");
        tomcat.start();
        URL server = new URL("http://127.0.0.1:" + connector.getLocalPort());
        Service.serve(20, number -> get(new URL(server, number % 4 == 0 ? "/feed" : "/items")));
    }

    private static void get(URL page) throws IOException {
        URLConnection connection = page.openConnection();
        connection.setRequestProperty("Accept-Encoding", "gzip");
        try (InputStream body = new GZIPInputStream(connection.getInputStream())) {
            JSON.readTree(body.readAllBytes());
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
        if (request.getPathInfo().equals("/feed")) {
            subscribe();
        }
        response.setContentType("application/json");
        String[] items = Service.words(4000).split(" ");
        JSON.writeValue(response.getOutputStream(), Map.of("items", items));
    }

    private void subscribe() {
        FEEDS.add(new Deflater()); // the place
        if (!leaking && FEEDS.size() > 10) {
            FEEDS.remove().end();
        }
    }
}
