// Threads that each write one large heap buffer, of which NIO keeps a direct copy, and live on.
import java.io.FileOutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.concurrent.Executors;

public class HeapBufferWrites {
    public static void main(String[] args) throws Exception {
        FileChannel channel = new FileOutputStream("/dev/null").getChannel();
        Paced.run(step -> {
            if (step >= 1 && step <= 3) {
                Executors.newSingleThreadExecutor(task -> new Thread(task, "writer-" + step))
                        .submit(() -> channel.write(ByteBuffer.allocate(step << 23))) // the site
                        .get();
            }
        });
    }
}
