package shop;

import java.io.File;
import java.nio.ByteBuffer;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.GetOp;
import org.lmdbjava.PutFlags;
import org.lmdbjava.Txn;

/**
 * The end of a read transaction does not free its cursors. In both modes the lookups bring more
 * and more of the mapped database into RSS, which the kernel can drop.
 */
public final class LmdbCursors {
    private static final int ROWS = 80_000;
    private static final ByteBuffer KEY = ByteBuffer.allocateDirect(Long.BYTES);

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        fill();
        Env<ByteBuffer> store = Env.create().open(new File("."), EnvFlags.MDB_RDONLY_ENV);
        Dbi<ByteBuffer> products = store.openDbi("products");
        Service.serve(500, number -> {
            try (Txn<ByteBuffer> reading = store.txnRead()) {
                Cursor<ByteBuffer> cursor = products.openCursor(reading); // the place
                cursor.get(KEY.putLong(0, number % ROWS), GetOp.MDB_SET_RANGE);
                if (!leaking) {
                    cursor.close();
                }
            }
        });
    }

    private static void fill() {
        ByteBuffer description = Service.direct(Service.text(1200));
        Env.Builder<ByteBuffer> builder = Env.create().setMapSize(256 << 20);
        try (Env<ByteBuffer> store = builder.open(new File("."), EnvFlags.MDB_NOSYNC)) {
            Dbi<ByteBuffer> products = store.openDbi("products", DbiFlags.MDB_CREATE);
            try (Txn<ByteBuffer> writing = store.txnWrite()) {
                for (long row = 0; row < ROWS; row++) {
                    products.put(writing, KEY.putLong(0, row), description, PutFlags.MDB_APPEND);
                }
                writing.commit();
            }
        }
    }
}
