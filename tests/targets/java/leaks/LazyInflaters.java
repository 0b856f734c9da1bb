// Streams that are opened on one line, read on another and never closed.
// zlib takes most of their memory at the first read.
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

public class LazyInflaters {
    private static final List<InputStream> OPEN = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (OutputStream out = new DeflaterOutputStream(packed)) {
            out.write(new byte[100_000]);
        }
        Paced.run(step -> {
            InputStream bytes = new ByteArrayInputStream(packed.toByteArray());
            InputStream in = new InflaterInputStream(bytes); // the site
            in.read(); // the read
            OPEN.add(in);
        });
    }
}
