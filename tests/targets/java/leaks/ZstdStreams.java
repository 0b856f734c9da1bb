// Compresses with zstd-jni. With "leak", the streams are never closed.
import com.github.luben.zstd.ZstdOutputStreamNoFinalizer;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;

public class ZstdStreams {
    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leak");
        Paced.run(step -> {
            OutputStream out = new ZstdOutputStreamNoFinalizer(new ByteArrayOutputStream(), 1);
            out.write(new byte[1000]); // the site
            out.flush();
            if (!leaks) {
                out.close();
            }
        });
    }
}
