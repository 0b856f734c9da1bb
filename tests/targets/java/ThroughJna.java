import com.sun.jna.Callback;
import com.sun.jna.Library;
import com.sun.jna.Native;

/** ThroughJna LIBRARY COUNT: allocates through JNA, directly and under a callback. */
public class ThroughJna {
    public interface Task extends Callback {
        void invoke();
    }

    public interface Functions extends Library {
        void witness_allocate(int size);

        void witness_call(Task task);
    }

    public static void main(String[] arguments) throws Exception {
        Functions functions = Native.load(arguments[0], Functions.class);
        Task task = () -> functions.witness_allocate(noted(new Throwable()));
        for (int i = 0; i < Integer.parseInt(arguments[1]); i++) {
            task.invoke();
            functions.witness_call(task);
        }
        Witness.save();
    }

    private static int noted(Throwable here) {
        int size = Witness.nextSize();
        Witness.note(here.getStackTrace(), size);
        return size;
    }
}
