// Runs a workload in even steps, from the first line of input until input ends.
// It never rests in between, so a recording that a test stops has no idle tail.
import java.io.IOException;

final class Paced {
    interface Step {
        void run(int number) throws Exception;
    }

    private static final int MILLIS_A_STEP = 10;

    static void run(Step step) throws Exception {
        step.run(0); // Loads the classes and libraries.
        System.out.println("ready");
        System.in.read();
        Thread watcher = new Thread(Paced::exitAtEndOfInput);
        watcher.setDaemon(true);
        watcher.start();
        for (int number = 1; ; number++) {
            step.run(number);
            System.out.print("step ");
            System.out.println(number);
            Thread.sleep(MILLIS_A_STEP);
        }
    }

    private static void exitAtEndOfInput() {
        try {
            while (System.in.read() >= 0) {}
        } catch (IOException ignored) {
            // Input that cannot be read has ended too.
        }
        Runtime.getRuntime().halt(0);
    }
}
