import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Gets buffers from a native thread. With "leak", that thread never deletes its references to
 * them. With "kept" it does, but this class keeps them. With "fixed", neither keeps them.
 */
public final class Callbacks {
    private static final int MESSAGE_SIZE = 16 << 10;
    private static final int MESSAGES_IN_A_STEP = 30;
    private static final int STEPS_A_COLLECTION = 20;
    private static final List<Object> KEPT = new ArrayList<>();
    private static boolean keeps;

    private Callbacks() {}

    private static native void listen(boolean deletesReferences);

    private static native void send(int count);

    static Object make() {
        return ByteBuffer.allocateDirect(MESSAGE_SIZE); // the site
    }

    static void handle(Object message) {
        if (keeps) {
            KEPT.add(message);
        }
    }

    public static void main(String[] args) throws Exception {
        System.loadLibrary("messages");
        keeps = args[0].equals("kept");
        listen(!args[0].equals("leak"));
        Paced.run(step -> {
            send(MESSAGES_IN_A_STEP);
            if (step % STEPS_A_COLLECTION == 0) {
                System.gc();
            }
        });
    }
}
