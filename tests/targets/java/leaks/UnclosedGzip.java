// Gzip streams that are never closed. With "collect", two collections run on the way.
import java.io.ByteArrayOutputStream;
import java.util.zip.GZIPOutputStream;

public class UnclosedGzip {
    public static void main(String[] args) throws Exception {
        boolean collects = args[0].equals("collect");
        Paced.run(step -> {
            if (collects && (step == 60 || step == 120)) {
                System.gc();
            }
            for (int i = 0; i < 2; i++) {
                new GZIPOutputStream(new ByteArrayOutputStream()).finish(); // the site
            }
        });
    }
}
