import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** The recorded program. It obeys "allocate" and "release", and ends with its input. */
public class DirectBuffers implements Runnable {
    private static final int COUNT = 1000;
    private static final int SIZE = 1024;
    private static final List<ByteBuffer> KEPT = new ArrayList<>();

    public static void main(String[] args) throws Exception {
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            if (line.equals("allocate")) {
                Thread thread = new Thread(new DirectBuffers(), "buffer-maker-\u00e9");
                thread.start();
                thread.join();
                System.out.println("done " + thread.getId());
            } else {
                release();
                System.out.println("done");
            }
        }
    }

    @Override
    public void run() {
        keepBuffers();
    }

    private static void keepBuffers() {
        for (int i = 0; i < COUNT; i++) {
            KEPT.add(makeBuffer());
        }
    }

    private static ByteBuffer makeBuffer() {
        return ByteBuffer.allocateDirect(SIZE);
    }

    /** Drops every buffer, and waits until the collector has had them freed. */
    private static void release() throws InterruptedException {
        long remaining = directBuffers() - KEPT.size();
        KEPT.clear();
        while (directBuffers() > remaining) {
            System.gc();
            Thread.sleep(5);
        }
    }

    private static long directBuffers() {
        for (BufferPoolMXBean pool : ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class)) {
            if (pool.getName().equals("direct")) {
                return pool.getCount();
            }
        }
        throw new IllegalStateException("the JVM has no pool of direct buffers");
    }
}
