// Requests that each hold a pooled direct buffer for a while. With "leak", some never release it.
import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;
import java.util.ArrayDeque;

public class NettyBuffers {
    private static final int BUFFER_BYTES = 512 * 1024;
    private static final int REQUESTS_IN_FLIGHT = 96;

    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leak");
        ArrayDeque<ByteBuf> inFlight = new ArrayDeque<>();
        Paced.run(step -> {
            for (int i = 0; i < 8; i++) {
                inFlight.add(PooledByteBufAllocator.DEFAULT.directBuffer(BUFFER_BYTES)); // the site
                ByteBuf done = inFlight.size() > REQUESTS_IN_FLIGHT ? inFlight.remove() : null;
                if (done != null && !(leaks && i == 0)) {
                    done.release();
                }
            }
        });
    }
}
