package jfrrecorder;

import java.nio.file.Path;
import java.nio.file.Paths;

/**
 * A recording of this JVM's native memory. A JVM has one at a time, and any thread may use it.
 *
 * <pre>{@code
 * try (NativeRecording recording = NativeRecording.start(Paths.get("out.jfr"), "nativemem=64k")) {
 *     work();
 * }
 * }</pre>
 */
public final class NativeRecording implements AutoCloseable {
    private final String id;
    private Reply latest;

    private NativeRecording(Reply first) {
        id = first.text("id");
        latest = first;
    }

    /** Starts recording, with the agent's options. An earlier file of that name is kept aside. */
    public static NativeRecording start(Path file, String... options) {
        String name = file.toAbsolutePath().toString().replace("\\", "\\\\").replace(",", "\\,");
        return new NativeRecording(
                Agent.request("start " + String.join(",", options) + ",file=" + name));
    }

    /** The file that is being written, with %p, %t and %n expanded. */
    public Path file() {
        return Paths.get(ask("status").text("file"));
    }

    /** False once it was closed, has had its duration, or was ended by `recorder stop`. */
    public boolean isRunning() {
        return ask("status").flag("recording");
    }

    /** An estimate of the bytes that were allocated while recording, and are not freed yet. */
    public long liveBytes() {
        return ask("dump").number("live_bytes");
    }

    /** Returns once all that has been recorded so far is in the file. */
    public void dump() {
        ask("dump");
    }

    /** Finishes the file, and takes the agent's hooks away. Throws if writing has failed. */
    @Override
    public void close() {
        String failure = ask("stop").text("failure");
        if (failure != null) {
            throw new RecorderException(failure);
        }
    }

    Reply ask(String request) {
        synchronized (Agent.class) {
            // Once ours has ended, a request could reach somebody else's recording.
            Reply status = Agent.request("status");
            if (!id.equals(status.text("id"))) {
                return latest = latest.ended();
            }
            latest = status.flag("recording") ? Agent.request(request) : status;
            return latest;
        }
    }
}
