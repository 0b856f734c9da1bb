// Scans of a RocksDB database. With "leak", the iterators are never closed.
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksIterator;

public class RocksIterators {
    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leak");
        RocksDB db = RocksDB.open(new Options().setCreateIfMissing(true), "rocksdb-" + args[0]);
        for (byte key = 0; key < 100; key++) {
            db.put(new byte[] {key}, new byte[100]);
        }
        Paced.run(step -> {
            for (int i = 0; i < 100; i++) {
                RocksIterator iterator = db.newIterator(); // the site
                iterator.seekToFirst();
                if (!leaks) {
                    iterator.close();
                }
            }
        });
    }
}
