package shop;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.compression.CompressionCodecFactory;
import org.apache.parquet.compression.CompressionCodecFactory.BytesInputDecompressor;
import org.apache.parquet.hadoop.CodecFactory;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;

/** The faulty release leaves the zstd stream of each page to a finalizer. */
public final class ParquetPages {
    private static final int PAGE_BYTES = 100_000;

    public static void main(String[] arguments) throws IOException {
        CompressionCodecFactory codecs = new CodecFactory(new Configuration(), PAGE_BYTES);
        BytesInput page = BytesInput.from(Service.text(PAGE_BYTES));
        BytesInput stored = BytesInput.copy(
            codecs.getCompressor(CompressionCodecName.ZSTD).compress(page));
        BytesInputDecompressor zstd = codecs.getDecompressor(CompressionCodecName.ZSTD);
        Service.serve(2, number -> {
            BytesInput values = zstd.decompress(stored, PAGE_BYTES); // the place
            values.toByteArray();
        });
    }
}
