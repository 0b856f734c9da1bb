package shop;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.PooledByteBufAllocator;

/**
 * An audit step does not release its pooled buffer. The line that makes the pool take a new chunk
 * is mostly another one, so no line is marked: an answer that only sees chunks must name none.
 */
public final class NettyPool {
    private static final byte[] PICTURE = Service.noise(64 << 10);

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        Service.serve(200, number -> {
            ByteBuf picture = filled(PICTURE.length);
            ByteBuf auditEntry = filled(8 << 10);
            picture.release();
            if (!leaking) {
                auditEntry.release();
            }
        });
    }

    private static ByteBuf filled(int size) {
        return PooledByteBufAllocator.DEFAULT.directBuffer(size).writeBytes(PICTURE, 0, size);
    }
}
