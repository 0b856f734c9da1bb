import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.CompositeByteBuf;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;

/** Sixteen threads use buffers in every way. The arguments: an allocator, and "leak" or "fixed". */
public final class PooledBuffers {
    private static final int THREADS = 16;
    private static final int ROUNDS = 100;
    private static final int LARGEST = 20_000;
    private static final int HUGE = 17 << 20;
    private static final AtomicReference<ByteBuf> HANDED_OVER = new AtomicReference<>();
    private static final AtomicInteger SEEDS = new AtomicInteger();
    private static ByteBufAllocator allocator;
    private static boolean leaks;

    private PooledBuffers() {}

    private static ByteBuf resized(Random random) {
        ByteBuf buffer = allocator.directBuffer(random.nextInt(3) * random.nextInt(LARGEST));
        switch (random.nextInt(4)) {
            case 0:
                return buffer.writeZero(random.nextInt(4 * LARGEST));
            case 1:
                return buffer.capacity(buffer.capacity() + 1);
            case 2:
                return buffer.capacity(random.nextInt(buffer.capacity() + 1));
            default:
                return buffer;
        }
    }

    /** Its one reference is all that keeps the buffer. */
    private static ByteBuf viewOf(ByteBuf buffer, Random random) {
        ByteBuf view;
        switch (random.nextInt(4)) {
            case 0:
                view = buffer.retainedSlice();
                break;
            case 1:
                view = buffer.retainedDuplicate();
                break;
            case 2:
                CompositeByteBuf composite = allocator.compositeDirectBuffer();
                view = composite.addComponent(true, buffer.retain());
                break;
            default:
                return buffer;
        }
        buffer.release();
        return view;
    }

    private static void handOver(ByteBuf buffer) {
        ByteBuf anothers = HANDED_OVER.getAndSet(buffer);
        if (anothers != null) {
            anothers.release();
        }
    }

    private static Void work() {
        Random random = new Random(SEEDS.incrementAndGet());
        for (int round = 0; round < ROUNDS; round++) {
            ByteBuf buffer = resized(random);
            int size = buffer.capacity();
            ByteBuf view = viewOf(buffer, random);
            if (leaks && round % 10 == 0) {
                Ordered.LEAKED.addAndGet(size);
            } else {
                handOver(view);
            }
        }
        return null;
    }

    public static void main(String[] args) throws Exception {
        leaks = args[1].equals("leak");
        ExecutorService threads = Executors.newFixedThreadPool(THREADS);
        List<Callable<Void>> tasks = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            tasks.add(PooledBuffers::work);
        }
        Ordered.run(() -> {
            if (allocator == null) {
                Class<?> type = Class.forName("io.netty.buffer." + args[0] + "ByteBufAllocator");
                allocator = (ByteBufAllocator) type.getConstructor().newInstance();
            }
            for (Future<Void> result : threads.invokeAll(tasks)) {
                result.get();
            }
            handOver(null);
            ByteBuf onTheHeap = allocator.heapBuffer(LARGEST);
            ByteBuf huge = allocator.directBuffer(HUGE);
            if (leaks) {
                Ordered.LEAKED.addAndGet(HUGE);
            } else {
                onTheHeap.release();
                huge.release();
            }
        });
    }
}
