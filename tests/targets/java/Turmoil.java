import java.util.ArrayList;
import java.util.List;

/**
 * Turmoil SCALE [virtual]: runs Chains and Reloading on several threads at once, while others
 * overflow their stacks or come and go. Some are still allocating when the JVM exits.
 */
public class Turmoil {
    private interface Work {
        void run() throws Exception;
    }

    public static void main(String[] arguments) throws Exception {
        int scale = Integer.parseInt(arguments[0]);
        String chains = Integer.toString(1000 * scale);
        String rounds = Integer.toString(10 * scale);
        Witness.allocate(100); // Its initializer would fail if the overflowing thread came first.
        List<Thread> workers = new ArrayList<>();
        workers.add(start(() -> Chains.main(new String[] {chains})));
        workers.add(start(() -> Chains.main(arguments.length == 1
                ? new String[] {chains} : new String[] {chains, "virtual"})));
        workers.add(start(() -> Reloading.main(new String[] {"unload", rounds, "100"})));
        workers.add(start(() -> Reloading.main(new String[] {"redefine", rounds, "100"})));
        start(() -> forever(Turmoil::overflow));
        start(() -> forever(() -> start(() -> Witness.allocate(100)).join()));
        for (Thread worker : workers) {
            worker.join();
        }
        Witness.save();
    }

    private static Thread start(Work work) {
        Thread thread = new Thread(null, () -> {
            try {
                work.run();
            } catch (Throwable e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        }, "turmoil", 512 << 10);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private static void forever(Work work) throws Exception {
        while (true) {
            work.run();
            Thread.sleep(5);
        }
    }

    // Allocates in the deepest frame from which the JVM still lets native code be called.
    private static void overflow() {
        try {
            overflow();
        } catch (StackOverflowError e) {
            Witness.allocate(100);
        }
    }
}
