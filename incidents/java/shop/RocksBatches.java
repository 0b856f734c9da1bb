package shop;

import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** One order in twenty is refused, and the early return skips the close of its batch. */
public final class RocksBatches {
    private static final byte[] LINE = Service.text(2000);

    public static void main(String[] arguments) throws RocksDBException {
        boolean leaking = Service.isLeaking(arguments);
        Options options = new Options().setCreateIfMissing(true).setWriteBufferSize(2 << 20);
        RocksDB orders = RocksDB.open(options, "orders");
        WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
        Service.serve(100, number -> {
            WriteBatch order = new WriteBatch(); // the place
            for (int line = 0; line < 12; line++) {
                order.put(Service.key(line), LINE); // the place
            }
            boolean refused = Service.below(20) == 0;
            if (refused && leaking) {
                return;
            }
            if (!refused) {
                orders.write(unlogged, order);
            }
            order.close();
        });
    }
}
