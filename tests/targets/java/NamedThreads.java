import java.io.BufferedReader;
import java.io.InputStreamReader;

/**
 * Starts threads with awkward names, each of which allocates a size of its own and prints that
 * size and its id. Then renames the main thread, which allocates until its input ends.
 */
public class NamedThreads {
    private static final String[] NAMES = {
        "worker", "a name that is longer than the kernel keeps", "caf\u00e9", "\u7dda\ud83e\uddf5", "",
    };

    public static void main(String[] arguments) throws Exception {
        allocate(70_000);
        System.gc();
        for (int i = 0; i < NAMES.length; i++) {
            int size = 70_001 + i;
            Thread thread = new Thread(() -> allocate(size), NAMES[i]);
            thread.start();
            thread.join();
        }
        Thread.currentThread().setName("renamed");
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        while (input.readLine() != null) {
            allocate(70_100);
        }
    }

    private static void allocate(int size) {
        System.out.println("allocated " + Witness.allocate(size) + " " + Thread.currentThread().getId());
    }
}
