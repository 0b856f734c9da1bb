import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.Deflater;

/** Compresses all the time. With the argument "leak", it also keeps a buffer at each step. */
public final class Service {
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    private Service() {}

    public static void main(String[] arguments) throws Exception {
        System.out.println("ready");
        while (true) {
            new Deflater().end();
            if (arguments[0].equals("leak")) {
                cache();
            }
            Thread.sleep(20);
        }
    }

    static void cache() {
        KEPT.add(ByteBuffer.allocateDirect(100_000));
    }
}
