import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Leaks as the lines of its input say, and answers each with "done". */
public class Leaky {
    static final List<Object> KEPT = new ArrayList<>();

    static native void lose(int size);

    static native void loseElsewhere(int size);

    static native void churn(int count);

    static native void trade(int slot, int size);

    static native boolean openSibling();

    public static void main(String[] arguments) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; System.out.println("done")) {
            String[] words = line.split(" ");
            if (words[0].equals("load")) {
                System.load(words[1]);
            } else {
                run(words[0], Integer.parseInt(words[1]), Integer.parseInt(words[2]));
            }
        }
    }

    static void run(String verb, int count, int size) throws Exception {
        switch (verb) {
            case "threads":
                tradeInThreads(count, size);
                break;
            case "churn":
                churn(count);
                break;
            case "sibling":
                System.out.println("sibling " + openSibling());
                break;
            case "drip":
                drip(count, size);
                break;
            default:
                for (int i = 0; i < count; i++) {
                    leak(verb, size);
                }
        }
    }

    static void leak(String kind, int size) {
        if (kind.equals("small")) {
            lose(size); // small
        } else if (kind.equals("medium")) {
            lose(size); // medium
        } else if (kind.equals("large")) {
            lose(size); // large
        } else if (kind.equals("elsewhere")) {
            loseElsewhere(size);
        } else if (kind.equals("deflater")) {
            KEPT.add(new Deflater()); // deflater
        } else {
            KEPT.add(ByteBuffer.allocateDirect(size)); // buffer
        }
    }

    static void tradeInThreads(int count, int rounds) throws InterruptedException {
        Thread[] threads = new Thread[count];
        for (int t = 0; t < count; t++) {
            threads[t] = new Thread(() -> {
                for (int i = 0; i < rounds; i++) {
                    trade(i, 77);
                    if (i % 100 == 0) {
                        lose(79); // threads
                    }
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
        for (int slot = 0; slot < 16; slot++) {
            trade(slot, 0);
        }
    }

    /** For ever, in the background: churn, then a leaked block (if it has a size), then a nap. */
    static void drip(int pairs, int size) {
        Thread thread = new Thread(() -> {
            while (true) {
                churn(pairs);
                if (size > 0) {
                    lose(size); // drip
                }
                java.util.concurrent.locks.LockSupport.parkNanos(5_000_000);
            }
        }, "drip");
        thread.setDaemon(true);
        thread.start();
    }
}
