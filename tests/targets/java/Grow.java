import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * Each line of input is "WAY STEPS PAUSE_MS", and is answered with "done BYTES". A step makes about
 * 1 MiB resident in that way.
 */
public class Grow {
    static final int MIB = 1 << 20;
    static final List<Object> kept = new ArrayList<>();
    static Path folder;
    static byte[] largeClass;
    static int holeSize = 32 << 10;

    static native void leakBlock(int size, int touched);

    static native void leakMapping(int size);

    static native void makeHoles(int count, int size);

    static native void trim();

    static native void touchStack(int size);

    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("grow");
        folder = Paths.get(arguments[0]);
        largeClass = largeClass();
        metaspaceSize();
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            long metaspace = metaspaceSize();
            long steps = Long.parseLong(words[1]);
            for (int i = 0; i < steps; i++) {
                step(words[0]);
                Thread.sleep(Long.parseLong(words[2]));
            }
            long grown = words[0].equals("classes") ? metaspaceSize() - metaspace : steps * MIB;
            System.out.println("done " + grown);
        }
    }

    static long metaspaceSize() {
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) {
                return pool.getUsage().getCommitted();
            }
        }
        throw new IllegalStateException("no metaspace");
    }

    static void step(String way) throws Exception {
        switch (way) {
            case "malloc":
                for (int i = 0; i < 64; i++) {
                    leakBlock(MIB / 64, MIB / 64);
                }
                break;
            case "large":
                leakBlock(MIB, MIB);
                break;
            case "untouched":
                for (int i = 0; i < 64; i++) {
                    leakBlock(MIB / 16, MIB / 64 - 4096);
                }
                break;
            case "mapping":
                leakMapping(MIB);
                break;
            case "holes":
                holeSize += 32;
                makeHoles(Math.round((float) MIB / holeSize), holeSize);
                break;
            case "trim":
                trim();
                break;
            case "files":
                mapDeletedFile();
                break;
            case "threads":
                leakThread();
                break;
            case "classes":
                kept.add(new Loader().define());
                break;
            case "heap":
                kept.add(new byte[MIB - 64]);
                break;
            default:
                throw new IllegalArgumentException(way);
        }
    }

    static void mapDeletedFile() throws IOException {
        Path file = Files.write(folder.resolve("segment-" + kept.size()), new byte[4096]);
        try (RandomAccessFile open = new RandomAccessFile(file.toFile(), "rw")) {
            kept.add(open.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, MIB).load());
        }
        Files.delete(file);
    }

    static void leakThread() throws InterruptedException {
        Semaphore touched = new Semaphore(0);
        Runnable sleeper = new Runnable() {
            public void run() {
                touchStack(MIB);
                touched.release();
                new Semaphore(0).acquireUninterruptibly();
            }
        };
        Thread thread = new Thread(null, sleeper, "leaked", 2 * MIB);
        thread.setDaemon(true);
        thread.start();
        touched.acquire();
    }

    static class Loader extends ClassLoader {
        Class<?> define() {
            return defineClass("Large", largeClass, 0, largeClass.length);
        }
    }

    /** A class of 256 methods that take about 4 KiB of metaspace each. */
    static byte[] largeClass() throws IOException {
        int methods = 256;
        int codeSize = 3400;
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(bytes);
        out.writeInt(0xCAFEBABE);
        out.writeInt(50);
        out.writeShort(7 + methods);
        for (String name : new String[] {"Large", "java/lang/Object", "Code", "()V"}) {
            out.writeByte(1);
            out.writeUTF(name);
        }
        out.write(new byte[] {7, 0, 1, 7, 0, 2}); // The two classes.
        for (int i = 0; i < methods; i++) {
            out.writeByte(1);
            out.writeUTF("m" + i);
        }
        writeShorts(out, 0x21, 5, 6, 0, 0, methods);
        for (int i = 0; i < methods; i++) {
            writeShorts(out, 0x9, 7 + i, 4, 1, 3, 0, 12 + codeSize, 0, 0, 0, codeSize);
            out.write(new byte[codeSize - 1]); // nop
            out.writeByte(0xB1); // return
            writeShorts(out, 0, 0);
        }
        out.writeShort(0);
        return bytes.toByteArray();
    }

    static void writeShorts(DataOutputStream out, int... values) throws IOException {
        for (int value : values) {
            out.writeShort(value);
        }
    }
}
