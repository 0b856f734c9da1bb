import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;

/** Each step closes one of Arrow's buffers, and leaks another. */
public final class ArrowBuffers {
    private static final int SIZE = 1 << 16;

    private ArrowBuffers() {}

    public static void main(String[] args) throws Exception {
        BufferAllocator allocator = new RootAllocator();
        Ordered.run(() -> {
            allocator.buffer(2 * SIZE).close();
            ArrowBuf kept = allocator.buffer(SIZE); // the site
            kept.setZero(0, SIZE);
            Ordered.LEAKED.addAndGet(SIZE);
        });
    }
}
