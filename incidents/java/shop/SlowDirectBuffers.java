package shop;

import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Queue;
import org.xerial.snappy.Snappy;

/** Compressed receipts wait in direct buffers, and are never taken out: 30 KiB a second. */
public final class SlowDirectBuffers {
    private static final int RECEIPT_BYTES = 3 << 10;
    private static final Queue<ByteBuffer> UNCONFIRMED = new ArrayDeque<>();

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        ByteBuffer receipt = Service.direct(Service.text(2500));
        Traffic.start();
        Service.serve(10, number -> {
            ByteBuffer packed = leaking ? null : UNCONFIRMED.poll();
            if (packed == null) {
                packed = ByteBuffer.allocateDirect(RECEIPT_BYTES); // the place
            }
            Snappy.compress(receipt, packed.clear());
            UNCONFIRMED.add(packed);
        });
    }
}
