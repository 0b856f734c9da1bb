import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.concurrent.atomic.AtomicLong;
import java.util.zip.Deflater;

/**
 * Loads and unloads classes and JNI libraries, starts threads and allocates, all the time. The
 * argument is the library. Each line of input is answered with the progress so far.
 */
public class Restless {
    static final AtomicLong PLUGINS = new AtomicLong();
    static final AtomicLong THREADS = new AtomicLong();

    /** Lives in a loader of its own, with its own copy of the library. */
    public static class Plugin {
        static native void work();

        public static void run(String library) {
            System.load(library);
            work();
        }
    }

    interface Step {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        repeat(() -> runPlugin(Paths.get(arguments[0])));
        repeat(Restless::runThread);
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        while (input.readLine() != null) {
            long unloaded = ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount();
            System.out.println("progress " + PLUGINS + " " + unloaded + " " + THREADS);
        }
        System.exit(0);
    }

    static void runPlugin(Path library) throws Exception {
        long number = PLUGINS.incrementAndGet();
        Path copy = Files.copy(library, Paths.get("libplugin" + number + ".so").toAbsolutePath());
        URL[] classes = {Restless.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(classes, null)) {
            Class<?> plugin = loader.loadClass("Restless$Plugin");
            plugin.getMethod("run", String.class).invoke(null, copy.toString());
        } finally {
            Files.delete(copy);
        }
        if (number % 8 == 0) {
            System.gc();
        }
    }

    static void runThread() throws Exception {
        Thread thread = new Thread(() -> {
            for (int i = 0; i < 20; i++) {
                new Deflater().end();
                ByteBuffer.allocateDirect(512);
            }
        });
        thread.start();
        thread.join();
        THREADS.incrementAndGet();
    }

    static void repeat(Step step) {
        new Thread(() -> {
            try {
                while (true) {
                    step.run();
                }
            } catch (Throwable error) {
                error.printStackTrace();
                System.exit(1);
            }
        }).start();
    }
}
