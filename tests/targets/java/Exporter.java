import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** When a line arrives, leaks deflaters at a steady pace. It ends with its standard input. */
public class Exporter {
    private static final int EXPORTS = 1200;
    private static final List<Deflater> UNFINISHED = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        System.out.println("ready");
        System.in.read();
        for (int i = 0; i < EXPORTS; i++) {
            export();
            Thread.sleep(5);
        }
        System.out.println("exported");
        while (System.in.read() >= 0) {
            export();
        }
    }

    private static void export() {
        UNFINISHED.add(new Deflater());
    }
}
