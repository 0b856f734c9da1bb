import com.sun.jna.Memory;
import io.netty.buffer.PooledByteBufAllocator;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksIterator;

/** As Keeper, with the native memory of libraries. */
public final class LibraryKeeper {
    static final Map<Integer, List<Object>> OPEN = new HashMap<>();
    static RocksDB store;

    private LibraryKeeper() {}

    static RocksIterator cursor() throws Exception {
        if (store == null) {
            RocksDB.loadLibrary();
            store = RocksDB.open(new Options().setCreateIfMissing(true), "store");
            for (int i = 0; i < 1000; i++) {
                store.put(ByteBuffer.allocate(4).putInt(i).array(), new byte[100]);
            }
        }
        RocksIterator cursor = store.newIterator();
        cursor.seekToFirst();
        return cursor;
    }

    static void keep(int index, Object value) {
        OPEN.computeIfAbsent(index % 10, key -> new ArrayList<>()).add(value);
    }

    public static void main(String[] args) throws Exception {
        Map<String, Keeper.Growth> ways = new HashMap<>();
        ways.put("rocks", index -> keep(index, cursor()));
        ways.put("jna", index -> keep(index, new Memory(50_000)));
        ways.put("netty", index -> keep(index, PooledByteBufAllocator.DEFAULT.directBuffer(16384)));
        Keeper.grow(Integer.parseInt(args[1]), ways.get(args[0]), args[2]);
    }
}
