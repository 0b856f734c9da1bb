import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;

/** A service with two leaks, a pool and garbage. It runs for the milliseconds in its argument. */
public class Shop {
    static class Exports {
        final List<Deflater> sessions = new ArrayList<>();

        void openSession() {
            sessions.add(new Deflater());
        }
    }

    static class Thumbnails {
        final List<ByteBuffer> cache = new ArrayList<>();

        void remember(int order) {
            cache.add(ByteBuffer.allocateDirect(4096 << order % 7));
        }
    }

    static class Connections {
        final Deque<ByteBuffer> pool = new ArrayDeque<>();

        void borrow() {
            if (pool.size() < 48) {
                pool.add(ByteBuffer.allocateDirect(1 << 20));
            }
        }
    }

    static class Responses {
        void send() throws IOException {
            new GZIPOutputStream(new ByteArrayOutputStream()).finish();
        }
    }

    final Exports exports = new Exports();
    final Thumbnails thumbnails = new Thumbnails();
    final Connections connections = new Connections();
    final Responses responses = new Responses();

    void handle(int order) throws IOException {
        connections.borrow();
        thumbnails.remember(order);
        responses.send();
        if (order % 2 == 0) {
            exports.openSession();
        }
    }

    public static void main(String[] arguments) throws Exception {
        long millis = arguments.length > 0 ? Long.parseLong(arguments[0]) : 300;
        long end = System.currentTimeMillis() + millis;
        Shop shop = new Shop();
        System.out.println("ready");
        for (int order = 1; System.currentTimeMillis() < end; order++) {
            shop.handle(order);
            Thread.sleep(40);
            if (order % 160 == 0) {
                System.gc();
            }
        }
    }
}
