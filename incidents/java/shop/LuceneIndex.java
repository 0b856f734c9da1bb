package shop;

import com.github.luben.zstd.ZstdCompressCtx;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.lucene.document.Document;
import org.apache.lucene.document.Field;
import org.apache.lucene.document.StoredField;
import org.apache.lucene.document.TextField;
import org.apache.lucene.index.IndexWriter;
import org.apache.lucene.index.IndexWriterConfig;
import org.apache.lucene.index.Term;
import org.apache.lucene.search.IndexSearcher;
import org.apache.lucene.search.ScoreDoc;
import org.apache.lucene.search.SearcherManager;
import org.apache.lucene.search.TermQuery;
import org.apache.lucene.store.MMapDirectory;

/**
 * A mapped index grows in both modes, which is healthy. Beside it is a smaller leak: the contexts
 * that compress the replies are not closed.
 */
public final class LuceneIndex {
    public static void main(String[] arguments) throws IOException {
        boolean leaking = Service.isLeaking(arguments);
        IndexWriter writer =
            new IndexWriter(new MMapDirectory(Path.of("index")), new IndexWriterConfig());
        SearcherManager searchers = new SearcherManager(writer, null);
        Service.serve(5, number -> {
            for (int count = 0; count < 20; count++) {
                writer.addDocument(product());
            }
            if (number % 5 == 0) {
                searchers.maybeRefresh();
            }
            search(searchers);
            ZstdCompressCtx reply = new ZstdCompressCtx(); // the place
            reply.compress(Service.text(4000));
            if (!leaking) {
                reply.close();
            }
        });
    }

    private static Document product() {
        Document product = new Document();
        product.add(new TextField("text", Service.words(200), Field.Store.NO));
        product.add(new StoredField("picture", Service.noise(8000)));
        return product;
    }

    private static void search(SearcherManager searchers) throws IOException {
        IndexSearcher searcher = searchers.acquire();
        try {
            TermQuery query = new TermQuery(new Term("text", "item" + Service.below(5000)));
            for (ScoreDoc hit : searcher.search(query, 10).scoreDocs) {
                searcher.storedFields().document(hit.doc);
            }
        } finally {
            searchers.release(searcher);
        }
    }
}
