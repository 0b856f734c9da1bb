import java.util.Random;

/**
 * Random chains of calls that pass value objects with many fields, so that compiled methods extend
 * their frames. Needs JDK 28's preview features.
 */
public class Values {
    value record Point(long x, long y, double weight) {}

    value record Box(Point low, Point high, int tag) implements Step {
        public long take(Box other, int depth) {
            return next(other, this, depth) + tag;
        }
    }

    interface Step {
        long take(Box box, int depth);
    }

    static class Plain implements Step {
        public long take(Box box, int depth) {
            return next(box, box, depth) + 1;
        }
    }

    static final Random RANDOM = new Random(28);
    static final Step[] STEPS = {new Plain(), box(1), (box, depth) -> next(box, box, depth)};

    static Box box(int seed) {
        return new Box(new Point(seed, 2, 0.5), new Point(3, seed, 1.5), seed);
    }

    static long wide(Box a, Box b, Point c, Point d, int depth) {
        return next(b, a, depth) + c.x() + d.y();
    }

    static long narrow(Point point, int depth) {
        return next(box(depth), new Box(point, point, depth), depth) + 2;
    }

    static long yielding(Box a, Box b, int depth) {
        Thread.yield();
        return next(a, b, depth) + b.tag();
    }

    static long next(Box a, Box b, int depth) {
        if (depth == 0) {
            Witness.check();
            return a.tag();
        }
        return switch (RANDOM.nextInt(4)) {
            case 0 -> wide(a, b, a.low(), b.high(), depth - 1);
            case 1 -> narrow(b.low(), depth - 1);
            case 2 -> yielding(a, b, depth - 1);
            default -> STEPS[RANDOM.nextInt(STEPS.length)].take(a, depth - 1);
        };
    }

    static void runChains(int count) {
        for (int i = 0; i < count; i++) {
            next(box(i), box(-i), 1 + RANDOM.nextInt(12));
        }
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        Thread thread =
                arguments[1].equals("virtual")
                        ? Thread.ofVirtual().unstarted(() -> runChains(count))
                        : new Thread(() -> runChains(count));
        thread.start();
        thread.join();
        Witness.save();
    }
}
