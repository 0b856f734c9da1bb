import java.util.ArrayList;
import java.util.List;

/** Makes the JVM itself allocate, for work that known methods ask of it. */
public class InsideVm {
    private static volatile long sink;

    public static void main(String[] arguments) {
        outer();
    }

    private static void outer() {
        intern();
        loop();
        for (int i = 0; i < 1000; i++) {
            store(new Object[1], 0); // Until it is compiled.
        }
        Object[] old = new Object[4 << 20];
        System.gc();
        for (int round = 0; round < 400; round++) {
            store(old, round);
        }
    }

    // The table of interned strings is in native memory.
    private static void intern() {
        List<String> kept = new ArrayList<>();
        for (int i = 0; i < 3000; i++) {
            kept.add(Integer.toString(-i).intern());
        }
    }

    // To move this to compiled code while it runs, the JVM copies its locals to a block.
    private static void loop() {
        long sum = 0;
        for (int i = 0; i < 300_000; i++) {
            sum += i;
        }
        sink = sum;
    }

    // G1's barrier notes each part of an old object that refers to a young one, in buffers.
    private static void store(Object[] old, int round) {
        Object young = new Object();
        for (int i = round * 128; i < old.length; i += 400 * 128) {
            old[i] = young;
        }
    }
}
