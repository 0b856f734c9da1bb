import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.Random;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.WriteOptions;

/** Each line of input is a number of random writes and reads, enough of which cause compactions. */
public class RocksLoad {
    public static void main(String[] arguments) throws Exception {
        RocksDB.loadLibrary();
        Random random = new Random(1);
        byte[] value = new byte[500];
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        try (Options options = new Options().setCreateIfMissing(true).setWriteBufferSize(16 << 20);
                WriteOptions unlogged = new WriteOptions().setDisableWAL(true);
                RocksDB db = RocksDB.open(options, arguments[0])) {
            System.out.println("ready");
            for (String line; (line = input.readLine()) != null; ) {
                for (int i = Integer.parseInt(line); i > 0; i--) {
                    random.nextBytes(value);
                    db.put(unlogged, key(random), value);
                    db.get(key(random));
                }
                System.out.println("done");
            }
        }
    }

    static byte[] key(Random random) {
        return ByteBuffer.allocate(4).putInt(random.nextInt(200_000)).array();
    }
}
