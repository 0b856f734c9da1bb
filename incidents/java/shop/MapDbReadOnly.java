package shop;

import java.util.logging.LogManager;
import org.mapdb.DB;
import org.mapdb.DBMaker;
import org.mapdb.Serializer;

/** MapDB fails to unmap a file that was opened read-only, so each mapping awaits a collection. */
public final class MapDbReadOnly {
    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        LogManager.getLogManager().reset();
        long catalog;
        try (DB database = mapped().make()) {
            catalog = database.getStore().put(Service.noise(50_000), Serializer.BYTE_ARRAY);
        }
        Service.serve(2, number -> {
            try (DB database = (leaking ? mapped().readOnly() : mapped()).make()) { // the place
                database.getStore().get(catalog, Serializer.BYTE_ARRAY);
            }
        });
    }

    private static DBMaker.Maker mapped() {
        return DBMaker.fileDB("catalog.db").fileMmapEnable().cleanerHackEnable();
    }
}
