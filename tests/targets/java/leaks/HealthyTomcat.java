import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLConnection;
import java.util.zip.GZIPInputStream;
import org.apache.catalina.Context;
import org.apache.catalina.connector.Connector;
import org.apache.catalina.startup.Tomcat;

/** A web server that compresses its pages and leaks nothing, with a client of its own. */
public final class HealthyTomcat extends HttpServlet {
    private static final long serialVersionUID = 1;
    private static final int LINES = 1000;

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
            throws IOException {
        response.setContentType("text/plain");
        for (int i = 0; i < LINES; i++) {
            response.getWriter().println("A line of the page.");
        }
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(0);
        Connector connector = tomcat.getConnector();
        connector.setProperty("address", "127.0.0.1");
        connector.setProperty("compression", "on");
        Context context = tomcat.addContext("", null);
        Tomcat.addServlet(context, "page", new HealthyTomcat()).addMapping("/");
        tomcat.start();
        URL page = URI.create("http://127.0.0.1:" + connector.getLocalPort()).toURL();
        Paced.run(step -> {
            URLConnection connection = page.openConnection();
            connection.setRequestProperty("Accept-Encoding", "gzip");
            try (InputStream body = new GZIPInputStream(connection.getInputStream())) {
                body.skip(Long.MAX_VALUE);
            }
        });
    }
}
