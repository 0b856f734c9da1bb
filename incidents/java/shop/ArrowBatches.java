package shop;

import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;

/** A filter copies the rows that it keeps into a new vector, which its caller does not close. */
public final class ArrowBatches {
    private static final int ROWS = 4000;
    private static final BufferAllocator ALLOCATOR = new RootAllocator();

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        Service.serve(40, number -> {
            try (BigIntVector prices = readPrices()) {
                BigIntVector cheap = below(prices, 500);
                if (!leaking) {
                    cheap.close();
                }
            }
        });
    }

    private static BigIntVector readPrices() {
        BigIntVector prices = new BigIntVector("prices", ALLOCATOR);
        prices.allocateNew(ROWS);
        for (int row = 0; row < ROWS; row++) {
            prices.set(row, Service.below(1000));
        }
        prices.setValueCount(ROWS);
        return prices;
    }

    private static BigIntVector below(BigIntVector prices, long limit) {
        BigIntVector kept = new BigIntVector("kept", ALLOCATOR);
        kept.allocateNew(prices.getValueCount()); // the place
        int count = 0;
        for (int row = 0; row < prices.getValueCount(); row++) {
            if (prices.get(row) < limit) {
                kept.set(count++, prices.get(row));
            }
        }
        kept.setValueCount(count);
        return kept;
    }
}
