// Leaks blocks from the malloc whose address JNA looked up before anything attached.
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

public class JnaBlocks {
    public interface C extends Library {
        Pointer malloc(long size);
    }

    private static final int SIZE = 100_000;

    public static void main(String[] args) throws Exception {
        C libc = Native.load("c", C.class);
        Paced.run(step -> {
            Pointer block = libc.malloc(SIZE); // the site
            block.setMemory(0, SIZE, (byte) 1);
        });
    }
}
