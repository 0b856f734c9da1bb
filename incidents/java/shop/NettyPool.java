package shop;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;

/**
 * An audit step does not release its pooled buffer. The line that makes the pool take a new chunk
 * is mostly the picture's, which an answer that only sees chunks would blame.
 */
public final class NettyPool {
    private static final byte[] PICTURE = Service.noise(64 << 10);
    private static final PooledByteBufAllocator POOL = PooledByteBufAllocator.DEFAULT;

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        Service.serve(200, number -> {
            ByteBuf picture = POOL.directBuffer(PICTURE.length).writeBytes(PICTURE);
            ByteBuf auditEntry = POOL.directBuffer(8 << 10); // the place
            auditEntry.writeBytes(PICTURE, 0, auditEntry.capacity());
            picture.release();
            if (!leaking) {
                auditEntry.release();
            }
        });
    }
}
