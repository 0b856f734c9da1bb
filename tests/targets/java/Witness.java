import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/** Allocates blocks of unique sizes, and notes for each the stack that a Throwable sees there. */
public class Witness {
    private static final AtomicInteger sizes = new AtomicInteger(71_000);
    private static final List<String> notes = Collections.synchronizedList(new ArrayList<>());

    static {
        System.loadLibrary("witness");
    }

    static native int allocate(int size);

    static native int allocateByParity(int size);

    static native void allocateOpaquely(int size);

    static native void callBack(Runnable task);

    static native int redefine(Class<?> target, byte[] code);

    static native void visit(Runnable task, int size);

    public static void check() {
        note(new Throwable().getStackTrace(), allocate(nextSize()));
    }

    /** The stack is noted before the change, and recorded after it. */
    public static void checkAcross(Runnable change) {
        note(new Throwable().getStackTrace(), allocate(after(change)));
    }

    static int nextSize() {
        return sizes.getAndIncrement();
    }

    private static int after(Runnable change) {
        change.run();
        return nextSize();
    }

    static void note(StackTraceElement[] stack, int size) {
        StringBuilder line = new StringBuilder().append(size);
        for (StackTraceElement frame : stack) {
            line.append('\t').append(frame.getClassName()).append(' ');
            line.append(frame.getMethodName()).append(' ').append(frame.getLineNumber());
        }
        notes.add(line.toString());
    }

    static void save() throws IOException {
        synchronized (notes) {
            Files.write(Paths.get("witness.txt"), notes);
        }
    }
}
