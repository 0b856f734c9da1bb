package jfrrecorder;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A JVM that runs DirectBuffers while the agent records it. */
final class RecordedJvm implements AutoCloseable {
    enum Way { AGENTPATH, ATTACH }

    static final List<String> SUPPORTED = List.of("jdk8", "jdk11", "jdk17", "jdk21", "jdk25");

    private final Way way;
    private final Path file;
    private final Process process;
    private final BufferedReader output;

    RecordedJvm(String jdk, Way way, String options, Path folder, String... flags)
            throws Exception {
        this.way = way;
        this.file = folder.resolve("out.jfr");
        Optional<String> java = javaOf(jdk);
        assumeTrue(java.isPresent(), jdk + " is not installed");
        List<String> command = new ArrayList<>(List.of(java.get()));
        command.addAll(List.of(flags));
        if (way == Way.AGENTPATH) {
            command.add("-agentpath:%s=%s,file=%s"
                    .formatted(System.getProperty("agent"), options, file));
        }
        command.addAll(List.of("-cp", System.getProperty("classes"), "DirectBuffers"));
        process = new ProcessBuilder(command).directory(folder.toFile())
                .redirectErrorStream(true).start();
        output = process.inputReader(UTF_8);
        await("ready");
        if (way == Way.ATTACH) {
            Commands.recorder("attach", "--jvm", process.pid(), options, "-o", file, "--detach");
        }
    }

    /** JDK 17, or failing that the newest that is installed. */
    static String defaultJdk() {
        List<String> installed = SUPPORTED.stream().filter(jdk -> javaOf(jdk).isPresent()).toList();
        return installed.isEmpty() || installed.contains("jdk17")
                ? "jdk17" : installed.get(installed.size() - 1);
    }

    /** Makes 1,000 direct buffers of 1,024 bytes on a new thread, and returns that thread's id. */
    long allocate() throws IOException {
        return Long.parseLong(ask("allocate").split(" ")[1]);
    }

    void release() throws IOException {
        ask("release");
    }

    void flush() throws Exception {
        Commands.recorder("dump", "--jvm", process.pid());
    }

    /** Ends the recording and the JVM, and reads the file. */
    JmcRecording finish() throws Exception {
        if (way == Way.ATTACH) {
            Commands.recorder("stop", "--jvm", process.pid());
        }
        process.getOutputStream().close();
        assertEquals(0, process.waitFor(), "the JVM's exit status");
        return new JmcRecording(file);
    }

    @Override
    public void close() {
        process.destroyForcibly();
    }

    private static Optional<String> javaOf(String jdk) {
        return Arrays.stream(System.getProperty("jdks").split(","))
                .filter(entry -> entry.startsWith(jdk + "="))
                .map(entry -> entry.substring(jdk.length() + 1))
                .findFirst();
    }

    private String ask(String command) throws IOException {
        process.getOutputStream().write((command + "\n").getBytes(UTF_8));
        process.getOutputStream().flush();
        return await("done");
    }

    private String await(String word) throws IOException {
        StringBuilder skipped = new StringBuilder();
        for (String line; (line = output.readLine()) != null; skipped.append(line).append('\n')) {
            if (line.startsWith(word)) {
                return line;
            }
        }
        throw new AssertionError("the JVM ended before it said " + word + ":\n" + skipped);
    }
}
