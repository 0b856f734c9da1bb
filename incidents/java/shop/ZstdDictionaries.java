package shop;

import com.github.luben.zstd.Zstd;
import com.github.luben.zstd.ZstdDictCompress;
import java.nio.ByteBuffer;

/** The faulty release's close() does not free a dictionary that refers to the caller's buffer. */
public final class ZstdDictionaries {
    public static void main(String[] arguments) {
        ByteBuffer phrases = Service.direct(Service.text(4000));
        byte[] message = Service.text(500);
        Service.serve(10, number -> {
            try (ZstdDictCompress shared = new ZstdDictCompress(phrases, 3, true)) { // the place
                Zstd.compress(message, shared);
            }
        });
    }
}
