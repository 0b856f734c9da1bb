package shop;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.zip.Deflater;
import jfrrecorder.NativeRecording;
import jfrrecorder.junit.NoNativeLeaks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RecordingTest {
    @Test
    void recordsThisJvm(@TempDir Path folder) {
        try (NativeRecording recording =
                NativeRecording.start(folder.resolve("out.jfr"), "nativemem=0")) {
            Deflater deflater = new Deflater();
            assertTrue(recording.liveBytes() > 256 * 1024);
            deflater.end();
        }
    }

    @Test
    @NoNativeLeaks(over = "128k")
    void failsSinceItLeaks() {
        new Deflater().finish();
    }
}
