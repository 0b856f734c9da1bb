import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicLong;

/** Takes as many steps as each line of input says, and answers with the bytes that they leaked. */
final class Ordered {
    interface Step {
        void run() throws Exception;
    }

    static final AtomicLong LEAKED = new AtomicLong();

    private Ordered() {}

    static void run(Step step) throws Exception {
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        Thread.currentThread().setUncaughtExceptionHandler((thread, error) -> {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            LEAKED.set(0);
            for (int left = Integer.parseInt(line); left > 0; left--) {
                step.run();
            }
            System.out.println("leaked " + LEAKED.get());
        }
        Runtime.getRuntime().halt(0);
    }
}
