package odd;

import java.util.function.IntUnaryOperator;

/** Has the name and fields of a known pool, and each kind of jump in the probed methods. */
public final class UnsafeAllocationManager {
    private static final int COUNT = 60;
    private static long checksum;
    private final long allocatedAddress;
    private long allocatedSize;

    private UnsafeAllocationManager(int number) {
        allocatedAddress = number;
        allocatedSize = 1000;
        switch (number % 4) {
            case 0:
                return;
            case 1:
                checksum += 3;
                return;
            case 2:
                checksum *= 5;
                break;
            default:
                checksum -= new StringBuilder(number > 9 ? "long" : "s").length();
        }
    }

    private void resize(double[][] unused, long step, int number) {
        do {
            allocatedSize += step;
        } while (--number % 3 > 0);
        try {
            allocatedSize += step / (number % 2);
        } catch (ArithmeticException error) {
            allocatedSize += 1;
            checksum += error.getStackTrace()[0].getLineNumber();
        } finally {
            checksum += 7;
        }
        switch (number) {
            case -1000:
            case 6:
                allocatedSize += new StringBuilder(step > 0 ? "up" : "down").length();
                break;
            default:
                checksum += number;
        }
    }

    private void release0() {
        while (allocatedSize > 1010) {
            checksum += allocatedSize >> 1;
            IntUnaryOperator twice = value -> 2 * value;
            if (twice.applyAsInt((int) allocatedAddress) >= 0) {
                return;
            }
        }
    }

    public static void main(String[] args) {
        long leaked = 0;
        for (int number = 1; number <= COUNT; number++) {
            UnsafeAllocationManager manager = new UnsafeAllocationManager(number);
            manager.resize(null, number, number);
            if (number % 5 == 0) {
                leaked += manager.allocatedSize;
            } else {
                manager.release0();
            }
        }
        System.out.println(checksum + " " + leaked);
    }
}
