import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Keeps direct buffers so slowly that a short recording has only a sample or two of them. */
public final class SlowBuffers {
    private static final int BUFFER_BYTES = 2048;
    private static final List<ByteBuffer> KEPT = new ArrayList<>();

    private SlowBuffers() {}

    public static void main(String[] args) throws Exception {
        Paced.run(step -> KEPT.add(ByteBuffer.allocateDirect(BUFFER_BYTES))); // the site
    }
}
