import java.util.ArrayList;
import java.util.zip.Deflater;

/** Compresses pages, and leaks: a Deflater holds a quarter of a megabyte until end() is called. */
public class LeakyService {
    public static void main(String[] arguments) throws InterruptedException {
        ArrayList<Deflater> sessions = new ArrayList<>();
        System.out.println("ready");
        while (sessions.size() < 2000) {
            compressLog();
            sessions.add(compressResponse());
            Thread.sleep(20);
        }
    }

    static void compressLog() {
        new Deflater().end();
    }

    static Deflater compressResponse() {
        return new Deflater(); // The leak: nobody calls end().
    }
}
