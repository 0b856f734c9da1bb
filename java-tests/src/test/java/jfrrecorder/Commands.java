package jfrrecorder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;

/** Runs `recorder` and `jfr-read`. */
final class Commands {
    private Commands() {}

    static void recorder(Object... arguments) throws Exception {
        runModule("recorder", arguments);
    }

    static String jfrRead(Object... arguments) throws Exception {
        return runModule("jfr", arguments);
    }

    private static String runModule(String module, Object... arguments) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("python"), "-m", module));
        for (Object argument : arguments) {
            command.add(argument.toString());
        }
        Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        assertEquals(0, process.waitFor(), () -> command + " printed:\n" + output);
        return output;
    }
}
