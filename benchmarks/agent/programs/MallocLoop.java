// malloc/free pairs in JNI under 20 Java frames: MallocLoop THREADS SMALLEST LARGEST.
// Reads one command a line, and answers each with a line that starts with "done".
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.concurrent.locks.LockSupport;

public class MallocLoop {
    private static final int PAIRS_A_CALL = 1000;
    private static final int CALLS_UNTIL_COMPILED = 20_000;
    private static final int COUNTER_SPACING = 16; // No two threads write to one cache line.
    private static long[] rings;
    private static Thread[] threads = {};
    private static AtomicLongArray pairsDone;
    private static volatile long pairsEach;

    public static void main(String[] args) throws Exception {
        System.loadLibrary("malloc_loop");
        rings = new long[Integer.parseInt(args[0])];
        for (int i = 0; i < rings.length; i++) {
            rings[i] = createRing(Integer.parseInt(args[1]), Integer.parseInt(args[2]));
        }
        for (int i = 0; i < CALLS_UNTIL_COMPILED; i++) {
            level1(rings[0], 0);
        }
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            long started = System.nanoTime();
            long cpu = processCpuNanos();
            long count = obey(words[0], Long.parseLong(words[1]));
            long wall = System.nanoTime() - started;
            System.out.println("done " + count + " " + wall + " " + (processCpuNanos() - cpu));
        }
    }

    private static long obey(String command, long amount) throws InterruptedException {
        switch (command) {
            case "spin":
                startThreads(Long.MAX_VALUE);
                return 0;
            case "watch":
                long before = countPairs();
                Thread.sleep(amount);
                return countPairs() - before;
            case "rest":
                pairsEach = 0;
                return joinThreads();
            case "pairs":
                startThreads(amount / rings.length);
                return joinThreads();
            case "hold":
                return holdLargeBlocks(amount);
            case "trickle":
                trickle();
                return 0;
            case "gettid":
                callGettid((int) amount);
                return amount;
            default:
                throw new IllegalArgumentException(command);
        }
    }

    private static void startThreads(long pairs) {
        pairsEach = pairs;
        pairsDone = new AtomicLongArray(rings.length * COUNTER_SPACING);
        threads = new Thread[rings.length];
        // Threads that ran at once would keep this one from starting the rest, for seconds.
        Phaser allStarted = new Phaser(threads.length);
        for (int i = 0; i < threads.length; i++) {
            long ring = rings[i];
            int index = i;
            threads[i] = new Thread(() -> {
                keepToCore(index);
                allStarted.arriveAndAwaitAdvance();
                for (long done = 0; done < pairsEach; ) {
                    done += level1(ring, PAIRS_A_CALL);
                    pairsDone.lazySet(index * COUNTER_SPACING, done);
                }
            });
            threads[i].setDaemon(true); // So that the JVM ends with its input.
            threads[i].start();
        }
    }

    private static long countPairs() {
        long total = 0;
        for (int i = 0; i < threads.length; i++) {
            total += pairsDone.get(i * COUNTER_SPACING);
        }
        return total;
    }

    private static long joinThreads() throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
        return countPairs();
    }

    /** Keeps 2 MiB blocks untouched, slowly enough that the agent's rate cap lets each count. */
    private static long holdLargeBlocks(long count) {
        long started = System.nanoTime();
        for (long held = 0; held < count; held++) {
            if (!hold(2 << 20)) {
                return held;
            }
            LockSupport.parkNanos(started + held * 250_000 - System.nanoTime());
        }
        return count;
    }

    /** Makes a pair about every 0.2 ms from now on, so that a profiler has a first event to see. */
    private static void trickle() {
        Thread thread = new Thread(() -> {
            while (true) {
                level1(rings[0], 1);
                LockSupport.parkNanos(150_000);
            }
        });
        thread.setDaemon(true);
        thread.start();
    }

    // With Thread.run, the lambda's two frames and the native method, these make 20.
    private static long level1(long ring, int pairs) { return level2(ring, pairs); }
    private static long level2(long ring, int pairs) { return level3(ring, pairs); }
    private static long level3(long ring, int pairs) { return level4(ring, pairs); }
    private static long level4(long ring, int pairs) { return level5(ring, pairs); }
    private static long level5(long ring, int pairs) { return level6(ring, pairs); }
    private static long level6(long ring, int pairs) { return level7(ring, pairs); }
    private static long level7(long ring, int pairs) { return level8(ring, pairs); }
    private static long level8(long ring, int pairs) { return level9(ring, pairs); }
    private static long level9(long ring, int pairs) { return level10(ring, pairs); }
    private static long level10(long ring, int pairs) { return level11(ring, pairs); }
    private static long level11(long ring, int pairs) { return level12(ring, pairs); }
    private static long level12(long ring, int pairs) { return level13(ring, pairs); }
    private static long level13(long ring, int pairs) { return level14(ring, pairs); }
    private static long level14(long ring, int pairs) { return level15(ring, pairs); }
    private static long level15(long ring, int pairs) { return level16(ring, pairs); }
    private static long level16(long ring, int pairs) { return turn(ring, pairs); }

    private static native long createRing(int smallest, int largest);
    private static native long turn(long ring, int pairs);
    private static native void keepToCore(int index);
    private static native boolean hold(int size);
    private static native void callGettid(int times);
    private static native long processCpuNanos();
}
