import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Two threads compute, allocate and contend for a lock. With "leak", the heap grows too. */
public final class Restocking {
    static final Map<Integer, byte[]> SESSIONS = new HashMap<>();
    static volatile List<String> latest;

    private Restocking() {}

    public static void main(String[] arguments) throws Exception {
        long end = System.nanoTime() + Integer.parseInt(arguments[1]) * 1_000_000_000L;
        Thread rival = new Thread(() -> restock(end), "rival");
        rival.start();
        System.out.println("ready");
        for (int step = 0; System.nanoTime() < end; step++) {
            hold();
            for (int i = 0; i < 50 && arguments[0].equals("leak"); i++) {
                remember();
            }
            if (step % 8 == 0) {
                System.gc();
            }
        }
    }

    static void remember() {
        SESSIONS.put(SESSIONS.size(), new byte[8000]);
    }

    static synchronized void hold() throws InterruptedException {
        Thread.sleep(25);
    }

    static void restock(long end) {
        try {
            while (System.nanoTime() < end) {
                List<String> names = new ArrayList<>();
                for (int i = 0; i < 20_000; i++) {
                    names.add(Double.toString(Math.sin(i)));
                }
                latest = names;
                hold();
            }
        } catch (InterruptedException stopped) {
            Thread.currentThread().interrupt();
        }
    }
}
