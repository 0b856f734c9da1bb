package shop;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.index.DirectoryReader;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.store.Directory;
import org.apache.lucene.store.MMapDirectory;

/** An index is rebuilt each second. Its old readers stay open, and keep deleted files mapped. */
public final class LuceneSearchers {
    private static final List<DirectoryReader> READERS = new ArrayList<>();

    public static void main(String[] arguments) throws IOException {
        boolean leaking = Service.isLeaking(arguments);
        Directory folder = new MMapDirectory(Path.of("index"));
        IndexWriter writer = new IndexWriter(folder, new IndexWriterConfig());
        Service.serve(1, number -> {
            writer.deleteAll();
            for (int count = 0; count < 100; count++) {
                writer.addDocument(List.of(new StoredField("picture", Service.noise(8000))));
            }
            writer.commit();
            DirectoryReader reader = DirectoryReader.open(folder); // the place
            reader.leaves().get(0).reader().checkIntegrity();
            READERS.add(reader);
            if (!leaking && READERS.size() > 1) {
                READERS.remove(0).close();
            }
        });
    }
}
