import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.Semaphore;

/** Threads that never stop allocating. For each line of input, each also marks that size once. */
public final class Churners {
    private static final Semaphore MARKED = new Semaphore(0);
    private static volatile int size;
    private static volatile int round;

    private Churners() {}

    private static native void churn();

    private static native void mark(int bytes);

    private static void work() {
        int done = 0;
        while (true) {
            churn();
            if (done < round) {
                done++;
                mark(size);
                MARKED.release();
            }
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.loadLibrary("churners");
        int threads = Integer.parseInt(arguments[0]);
        for (int i = 0; i < threads; i++) {
            Thread thread = new Thread(Churners::work);
            thread.setDaemon(true);
            thread.start();
        }
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            size = Integer.parseInt(line);
            round++;
            MARKED.acquire(threads);
            System.out.println("marked");
        }
    }
}
