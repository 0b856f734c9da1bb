import java.nio.file.Paths;
import jdk.jfr.consumer.RecordingFile;

/** Reads every event of a recording with the JDK's own reader. */
public final class ParseAll {
    private ParseAll() {}

    public static void main(String[] arguments) throws Exception {
        try (RecordingFile file = new RecordingFile(Paths.get(arguments[0]))) {
            while (file.hasMoreEvents()) {
                file.readEvent();
            }
        }
    }
}
