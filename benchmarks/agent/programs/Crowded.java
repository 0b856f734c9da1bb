import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;

/** Holds many of malloc's blocks, or many objects. Each line of input asks how it has fared. */
public final class Crowded {
    static final List<Order[]> ORDERS = new ArrayList<>();

    static final class Order {
        Order previous;
        long total;
    }

    private Crowded() {}

    /** Also starts a thread that allocates and maps without end. */
    static native void fill(int count);

    /** Its longest call, the untouched pages now resident, and that call without its queueing. */
    static native long[] fared();

    public static void main(String[] args) {
        System.loadLibrary("crowded");
        int count = Integer.parseInt(args[1]);
        for (int i = 0; args[0].equals("objects") && i < count / 1000; i++) {
            Order[] batch = new Order[1000];
            for (int j = 0; j < batch.length; j++) {
                batch[j] = new Order();
                batch[j].previous = j % 4 == 1 ? batch[j - 1] : null;
            }
            ORDERS.add(batch);
        }
        fill(args[0].equals("blocks") ? count : 0);
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            long[] fared = fared();
            System.out.println("fared " + fared[0] + " " + fared[1] + " " + fared[2]);
        }
    }
}
