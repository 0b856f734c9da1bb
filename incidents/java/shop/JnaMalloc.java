package shop;

import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

/** JNA looked calloc up before the attach. What it returns is never freed. */
public final class JnaMalloc {
    private static final int FRAME_BYTES = 12_000;

    public interface CLibrary extends Library {
        Pointer calloc(long count, long size);

        Pointer strdup(byte[] text);

        void free(Pointer block);
    }

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        CLibrary libc = Native.load("c", CLibrary.class);
        byte[] caption = Native.toByteArray(Service.words(20_000));
        Service.serve(80, number -> {
            libc.free(libc.strdup(caption));
            Pointer frame = libc.calloc(1, FRAME_BYTES); // the place
            frame.setMemory(0, FRAME_BYTES, (byte) 1);
            if (!leaking) {
                libc.free(frame);
            }
        });
    }
}
