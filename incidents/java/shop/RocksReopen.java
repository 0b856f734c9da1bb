package shop;

import org.rocksdb.InfoLogLevel;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** Everything is closed. The faulty release loses memory each time that a database is opened. */
public final class RocksReopen {
    public static void main(String[] arguments) throws RocksDBException {
        Options options = new Options().setCreateIfMissing(true).setMaxFileOpeningThreads(1);
        options.setInfoLogLevel(InfoLogLevel.FATAL_LEVEL);
        RocksDB.open(options, "prices").close();
        Service.serve(100, number -> {
            try (RocksDB prices = RocksDB.openReadOnly(options, "prices")) { // the place
                prices.get(Service.key(number));
            }
        });
    }
}
