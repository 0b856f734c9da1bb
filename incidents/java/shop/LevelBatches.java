package shop;

import java.io.File;
import java.io.IOException;
import org.fusesource.leveldbjni.JniDBFactory;
import org.iq80.leveldb.DB;
import org.iq80.leveldb.Options;
import org.iq80.leveldb.WriteBatch;

/** Batches are written and not closed. They are empty when made, and grow with each put. */
public final class LevelBatches {
    public static void main(String[] arguments) throws IOException {
        boolean leaking = Service.isLeaking(arguments);
        DB accounts = JniDBFactory.factory.open(new File("accounts"), new Options());
        byte[] balance = Service.text(1000);
        Service.serve(40, number -> {
            WriteBatch block = accounts.createWriteBatch(); // the place
            for (int count = 0; count < 15; count++) {
                block.put(Service.key(Service.below(1000)), balance); // the place
            }
            accounts.write(block);
            if (!leaking) {
                block.close();
            }
        });
    }
}
