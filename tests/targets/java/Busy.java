// Gives the JDK's own recorder something of most kinds to record, and then exits.
import java.io.File;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

public class Busy {
    private static final List<Object> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        Thread rival = new Thread(Busy::work, "rival \u00e9\u65e5");
        rival.start();
        work();
        rival.join();
        File file = File.createTempFile("busy", null);
        Files.write(file.toPath(), new byte[1 << 16]);
        file.delete();
        System.gc();
        System.out.println("done");
        System.in.read();
    }

    private static void work() {
        for (int round = 0; round < 8; round++) {
            synchronized (KEPT) {
                for (int i = 0; i < 20_000; i++) {
                    KEPT.add(("item " + i).getBytes());
                }
                KEPT.add(new Error("round " + round));
                try {
                    Thread.sleep(25);
                } catch (InterruptedException unexpected) {
                    throw new IllegalStateException(unexpected);
                }
            }
        }
    }
}
