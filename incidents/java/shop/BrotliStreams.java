package shop;

import com.aayushatharva.brotli4j.Brotli4jLoader;
import com.aayushatharva.brotli4j.decoder.BrotliInputStream;
import com.aayushatharva.brotli4j.encoder.Encoder;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;

/** A preview reads the start of a compressed upload, and leaves the stream open. */
public final class BrotliStreams {
    public static void main(String[] arguments) throws IOException {
        boolean leaking = Service.isLeaking(arguments);
        Brotli4jLoader.ensureAvailability();
        byte[] upload = Encoder.compress(Service.text(60_000));
        Traffic.start();
        Service.serve(8, number -> {
            InputStream body = new BrotliInputStream(new ByteArrayInputStream(upload)); // the place
            body.readNBytes(200);
            if (!leaking) {
                body.close();
            }
        });
    }
}
