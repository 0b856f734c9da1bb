package shop;

import java.util.zip.Deflater;
import jfrrecorder.junit.NoNativeLeaks;
import org.junit.jupiter.api.Test;

@NoNativeLeaks(over = "128k")
class CompressionTest {
    @Test
    void passesSinceItEndsItsDeflater() {
        new Deflater().end();
    }

    @Test
    void failsSinceItDoesNot() {
        new Deflater().finish();
    }
}
