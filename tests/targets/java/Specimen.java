import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The program in tests/data/format-1.jfr, which holds its line numbers. */
public class Specimen {
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    public static void main(String[] arguments) throws InterruptedException {
        for (int i = 0; i < 20; i++) {
            KEPT.add(ByteBuffer.allocateDirect(77_776));
            ByteBuffer.allocateDirect(77_784);
            Thread.sleep(50);
        }
        System.gc();
        Thread.sleep(200);
    }
}
