// Calls strdup through JNA. With "leak", the copies are never freed.
import com.sun.jna.Library;
import com.sun.jna.Native;
import com.sun.jna.Pointer;

public class JnaStrings {
    public interface C extends Library {
        Pointer strdup(byte[] text);

        void free(Pointer block);
    }

    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leak");
        C libc = Native.load("c", C.class);
        byte[] text = Native.toByteArray(new String(new char[8000]).replace('\0', 'x'));
        Paced.run(step -> {
            for (int i = 0; i < 40; i++) {
                Pointer copy = libc.strdup(text); // the site
                if (!leaks) {
                    libc.free(copy);
                }
            }
        });
    }
}
