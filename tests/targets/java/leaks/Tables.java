import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Fills the JVM's table that the argument names. It also has three direct buffers. */
public final class Tables {
    private static final int ENTRIES_IN_A_STEP = 2500;
    private static final int STEPS_A_COLLECTION = 100;
    private static final int BUFFERS = 3;
    private static final int BUFFER_BYTES = 1 << 20;
    private static final List<Object> KEPT = new ArrayList<>();

    private Tables() {}

    private static void add(String table, int number) {
        if (table.equals("interned-strings")) {
            KEPT.add(String.valueOf(number).intern()); // interned-strings
        } else if (table.equals("jni-global-references")) {
            Natives.keepGlobally(KEPT); // jni-global-references
        } else {
            Object lock = new Object();
            synchronized (lock) {
                lock.hashCode(); // monitors
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < BUFFERS; i++) {
            KEPT.add(ByteBuffer.allocateDirect(BUFFER_BYTES));
        }
        Paced.run(step -> {
            for (int i = 0; i < ENTRIES_IN_A_STEP; i++) {
                add(args[0], step * ENTRIES_IN_A_STEP + i);
            }
            if (step % STEPS_A_COLLECTION == 0 && !args[0].equals("monitors")) {
                System.gc();
            }
        });
    }
}
