import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Keeps about 100 KiB of direct buffers a second, through collections, until it is killed. */
public final class Uploads {
    private static final int BUFFER_BYTES = 2048;
    private static final int MILLIS_AN_UPLOAD = 20;
    private static final int UPLOADS_A_COLLECTION = 100;
    private static final List<ByteBuffer> KEPT = new ArrayList<>();

    private Uploads() {}

    public static void main(String[] args) throws InterruptedException {
        receive();
        System.out.println("ready");
        while (true) {
            receive();
            if (KEPT.size() % UPLOADS_A_COLLECTION == 0) {
                System.gc();
            }
            Thread.sleep(MILLIS_AN_UPLOAD);
        }
    }

    private static void receive() {
        KEPT.add(ByteBuffer.allocateDirect(BUFFER_BYTES));
    }
}
