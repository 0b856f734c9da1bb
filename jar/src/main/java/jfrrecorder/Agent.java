package jfrrecorder;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.StandardCopyOption;

/** The native agent, which is unpacked and loaded at the first request. */
final class Agent {
    private static final String FOLDER_PROPERTY = "jfrrecorder.tmpdir";
    private static final int LONGEST_REPLY = 16 << 10;
    private static boolean isLoaded;

    private Agent() {}

    static synchronized Reply request(String text) {
        if (text.indexOf('\0') >= 0) {
            throw new RecorderException("an option holds a NUL character");
        }
        if (!isLoaded) {
            load();
            isLoaded = true;
        }
        byte[] reply = new byte[LONGEST_REPLY];
        int length = command(text.getBytes(UTF_8), reply);
        return new Reply(new String(reply, 0, Math.max(length, 0), UTF_8));
    }

    private static native int command(byte[] request, byte[] reply);

    private static void load() {
        String folder = System.getProperty(FOLDER_PROPERTY, System.getProperty("java.io.tmpdir"));
        try (InputStream library = library()) {
            // Each class loader needs a file of its own. Later copies pass requests to the first.
            Path parent = Paths.get(folder).toAbsolutePath();
            Path own = Files.createTempDirectory(parent, "jfr-recorder");
            Path copy = own.resolve("libjfr-recorder.so");
            own.toFile().deleteOnExit();
            copy.toFile().deleteOnExit();
            Files.copy(library, copy, StandardCopyOption.REPLACE_EXISTING);
            System.load(copy.toString());
        } catch (IOException | UnsatisfiedLinkError error) {
            throw new RecorderException("the agent does not load from " + folder + " (" + error
                    + "); name a folder that may hold programs with -D" + FOLDER_PROPERTY, error);
        }
    }

    private static InputStream library() throws IOException {
        String system = System.getProperty("os.name");
        String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
        InputStream library = system.equals("Linux") ? Agent.class.getResourceAsStream(
                "libjfr-recorder-" + processor + "-" + libc() + ".so") : null;
        if (library == null) {
            throw new RecorderException("there is no agent for " + system + " on " + processor
                    + "; it runs on Linux, on x86_64 and aarch64");
        }
        return library;
    }

    private static String libc() throws IOException {
        String mapped = new String(Files.readAllBytes(Paths.get("/proc/self/maps")), ISO_8859_1);
        return mapped.contains("/ld-musl-") ? "musl" : "glibc";
    }
}
