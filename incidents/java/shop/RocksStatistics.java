package shop;

import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.Statistics;
import org.rocksdb.TickerType;

/** The statistics are closed, but a second handle from a getter keeps them alive. */
public final class RocksStatistics {
    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        RocksDB.loadLibrary();
        Service.serve(3, number -> {
            try (Statistics statistics = new Statistics(); Options options = new Options()) {
                options.setStatistics(statistics);
                bytesRead(options, leaking);
            }
        });
    }

    private static long bytesRead(Options options, boolean leaking) {
        Statistics handle = options.statistics(); // the place
        long bytes = handle.getTickerCount(TickerType.BYTES_READ);
        if (!leaking) {
            handle.close();
        }
        return bytes;
    }
}
