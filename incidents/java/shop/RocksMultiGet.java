package shop;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** The faulty release's JNI code does not release two int arrays in each multiGetByteBuffers. */
public final class RocksMultiGet {
    public static void main(String[] arguments) throws RocksDBException {
        RocksDB.loadLibrary();
        RocksDB stock = RocksDB.open("stock");
        List<ByteBuffer> keys = new ArrayList<>();
        List<ByteBuffer> counts = new ArrayList<>();
        for (int item = 0; item < 200; item++) {
            keys.add(Service.direct(Service.key(item)));
            counts.add(ByteBuffer.allocateDirect(Long.BYTES));
        }
        Service.serve(80, number -> stock.multiGetByteBuffers(keys, counts)); // the place
    }
}
