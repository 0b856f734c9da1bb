/** Allocates a block of a known size under each of a few known shapes of stack. */
public class Layers {
    public static void main(String[] arguments) {
        Witness.callBack(new Called());
        Witness.allocateOpaquely(70_002);
        Witness.visit(new Visiting(), 70_003);
        descend(3000);
    }

    static class Called implements Runnable {
        public void run() {
            Witness.allocate(70_001);
        }
    }

    static class Visiting implements Runnable {
        public void run() {
            Witness.allocate(70_006);
        }
    }

    private static void descend(int depth) {
        if (depth == 1) {
            Witness.allocate(70_007);
        } else {
            descend(depth - 1);
        }
    }
}
