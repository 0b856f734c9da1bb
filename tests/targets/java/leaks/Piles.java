import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Piles up what the argument names, none of which is a block. With "fixed", it keeps none. */
public final class Piles {
    private static final int STEPS_A_CHILD = 20;
    private static final int STEPS_A_THREAD = 4;
    private static final int STEPS_A_COLLECTION = 30;
    private static final int OBJECT_BYTES = 64 << 10;
    private static final List<Object> KEPT = new ArrayList<>();
    private static boolean keeps;

    private Piles() {}

    /** What each loader defines. */
    public static final class Plugin {}

    private static void keep(Object object) {
        if (keeps) {
            KEPT.add(object);
        }
    }

    private static void startThread() {
        ExecutorService executor = Executors.newFixedThreadPool(1);
        executor.execute(Thread::yield); // threads
        keep(executor);
        if (!keeps) {
            executor.shutdown();
        }
    }

    private static void defineClass() throws ClassNotFoundException {
        URL[] path = {Piles.class.getProtectionDomain().getCodeSource().getLocation()};
        keep(new URLClassLoader(path, null).loadClass("Piles$Plugin")); // classes
    }

    private static void startChild() throws IOException, InterruptedException {
        // The child of the shell holds 4 MiB, and ends with its input.
        String script = "perl -e 'vec($x, 4 << 20, 8) = 1; <STDIN>'; :";
        Process child = new ProcessBuilder("sh", "-c", script).start(); // children
        keep(child);
        if (!keeps) {
            child.getOutputStream().close();
            child.waitFor();
        }
    }

    public static void main(String[] args) throws Exception {
        keeps = !args[0].equals("fixed");
        String piled = keeps ? args[0] : "threads classes children java-heap";
        Paced.run(step -> {
            if (piled.contains("threads") && step % STEPS_A_THREAD == 0) {
                startThread();
            }
            if (piled.contains("classes")) {
                defineClass();
            }
            if (piled.contains("children") && step % STEPS_A_CHILD == 0) {
                startChild();
            }
            if (piled.contains("java-heap")) {
                keep(new byte[OBJECT_BYTES]);
            }
            if (step % STEPS_A_COLLECTION == 0) {
                System.gc();
            }
        });
    }
}
