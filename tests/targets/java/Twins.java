/**
 * Twins ROUNDS: repeats a stack a few times, and then goes over to one that has the same shape and
 * differs in a single frame.
 */
public class Twins {
    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 5 * 16 * Integer.parseInt(arguments[0]); i++) {
            int turn = i / 5;
            int path = (turn ^ turn >> 1) & 15; // One bit changes at a time.
            if ((path & 8) == 0) {
                left(path);
            } else {
                right(path);
            }
        }
        Witness.save();
    }

    private static void left(int path) { Witness.callBack(() -> byLine(path)); }

    private static void right(int path) { Witness.callBack(() -> byLine(path)); }

    private static void byLine(int path) {
        if ((path & 4) == 0) {
            byMethod(path);
        } else {
            byMethod(path);
        }
    }

    private static void byMethod(int path) {
        ((path & 2) == 0 ? new Twins() : new Other()).allocate(path);
    }

    // An even size goes through one native function, and an odd one through its twin.
    void allocate(int path) {
        Witness.note(new Throwable().getStackTrace(), Witness.allocateByParity(size(path)));
    }

    static class Other extends Twins {
        @Override
        void allocate(int path) {
            Witness.note(new Throwable().getStackTrace(), Witness.allocateByParity(size(path)));
        }
    }

    static int size(int path) {
        return 2 * Witness.nextSize() + (path & 1);
    }
}
