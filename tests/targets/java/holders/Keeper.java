import java.io.File;
import java.lang.management.ManagementFactory;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Scanner;
import java.util.zip.Deflater;

/** Grows in the way that is named, says by how many bytes, and again for each line of input. */
public final class Keeper {
    static final Map<Integer, ByteBuffer> THUMBNAILS = new HashMap<>();
    static final Queue<Job> RETRIES = new ArrayDeque<>();
    static final Map<Integer, Session> SESSIONS = new HashMap<>();
    static final List<Long> ORDERS = new LinkedList<>();
    static final List<Object> PLUGINS = new ArrayList<>();

    /** One way to grow. */
    interface Growth {
        void step(int index) throws Exception;
    }

    static final class Job {
        final Deflater packer = new Deflater();
    }

    static final class Session {
        final byte[] cart = new byte[4000];
    }

    /** Is loaded again and again. */
    public static final class Plugin {}

    private Keeper() {}

    static native long inUse();

    static native void lose(int size);

    static native void cache(int key);

    static native void remember(int count);

    static native void map(int size);

    static native void discard(int count);

    static void grow(int steps, Growth growth, String measure) throws Exception {
        System.loadLibrary("keeper");
        growth.step(0);
        Scanner input = new Scanner(System.in);
        int next = 1;
        do {
            long before = measure(measure);
            for (int i = 0; i < steps; i++) {
                growth.step(next++);
            }
            System.out.println("ready " + (measure(measure) - before));
        } while (input.hasNextLine() && input.nextLine() != null);
    }

    static long measure(String what) {
        if (what.equals("malloc")) {
            return inUse();
        }
        if (what.equals("heap")) { // Not the heap's usage, which ZGC counts in whole pages.
            return ((com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean())
                    .getThreadAllocatedBytes(Thread.currentThread().getId());
        }
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(pool -> pool.getName().equals("Metaspace"))
                .mapToLong(pool -> pool.getUsage().getCommitted())
                .sum();
    }

    static void keepThumbnail(int index) {
        THUMBNAILS.put(index, ByteBuffer.allocateDirect(64 << 10)); // allocates
    }

    static void loadPlugin(int index) throws Exception {
        URL[] path = {new File(System.getProperty("java.class.path")).toURI().toURL()};
        ClassLoader loader = new URLClassLoader(path, null);
        loader.loadClass("Keeper").getDeclaredMethods();
        PLUGINS.add(loader.loadClass("Keeper$Plugin").getConstructor().newInstance());
    }

    public static void main(String[] args) throws Exception {
        Map<String, Growth> ways = new HashMap<>();
        ways.put("direct", Keeper::keepThumbnail);
        ways.put("dropped", index -> ByteBuffer.allocateDirect(64 << 10));
        ways.put("deflater", index -> RETRIES.add(new Job()));
        ways.put("lost", index -> lose(40 << 10));
        ways.put("cache", Keeper::cache);
        ways.put("list", index -> remember(1000 * index));
        ways.put("mapping", index -> map(64 << 10));
        ways.put("discarded", index -> discard(index > 0 ? 300_000 : 1));
        ways.put("heap", index -> SESSIONS.put(index, new Session()));
        ways.put("linked", index -> ORDERS.add((long) index));
        ways.put("loader", Keeper::loadPlugin);
        grow(Integer.parseInt(args[1]), ways.get(args[0]), args[2]);
    }
}
