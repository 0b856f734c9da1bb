package shop;

import java.nio.ByteBuffer;
import org.HdrHistogram.Histogram;

/** The faulty release does not end the Inflater with which it decodes a histogram. */
public final class HistogramInflaters {
    public static void main(String[] arguments) {
        Histogram latencies = new Histogram(1000, 1);
        for (int count = 0; count < 100; count++) {
            latencies.recordValue(Service.below(1000));
        }
        ByteBuffer message = ByteBuffer.allocate(latencies.getNeededByteBufferCapacity());
        latencies.encodeIntoCompressedByteBuffer(message);
        Service.serve(100, number -> {
            message.rewind();
            latencies.add(Histogram.decodeFromCompressedByteBuffer(message, 0)); // the place
        });
    }
}
