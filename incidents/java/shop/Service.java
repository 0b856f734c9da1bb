package shop;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Random;

/** What the programs share: the mode, the pace and data to work on. */
final class Service {
    private static final Random RANDOM = new Random(1);

    /** One piece of work. The first has the number 0. */
    interface Step {
        void run(long number) throws Exception;
    }

    private Service() {
    }

    static boolean isLeaking(String[] arguments) {
        return arguments[0].equals("leaking");
    }

    /** Says "ready" after the first step, and goes on until standard input is closed. */
    static void serve(double perSecond, Step step) {
        attempt(step, 0);
        System.out.println("ready");
        inBackground("worker", perSecond, number -> step.run(number + 1));
        try {
            System.in.readAllBytes();
        } catch (IOException error) {
            error.printStackTrace();
        }
        Runtime.getRuntime().halt(0);
    }

    static void inBackground(String name, double perSecond, Step step) {
        Step forEver = unused -> {
            long start = System.nanoTime();
            for (long number = 0; ; number++) {
                step.run(number);
                double ahead = (number + 1) / perSecond - (System.nanoTime() - start) / 1e9;
                if (ahead > 0.02) {
                    Thread.sleep((long) (ahead * 1000));
                }
            }
        };
        new Thread(() -> attempt(forEver, 0), name).start();
    }

    /** A program whose work has failed must not pass for a healthy one. */
    private static void attempt(Step step, long number) {
        try {
            step.run(number);
        } catch (Throwable error) {
            error.printStackTrace();
            Runtime.getRuntime().halt(1);
        }
    }

    static int below(int limit) {
        return RANDOM.nextInt(limit);
    }

    static byte[] key(long number) {
        return ByteBuffer.allocate(Long.BYTES).putLong(number).array();
    }

    /** Bytes that do not compress. */
    static byte[] noise(int size) {
        byte[] bytes = new byte[size];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static String words(int size) {
        StringBuilder words = new StringBuilder();
        while (words.length() < size) {
            words.append("item").append(below(5000)).append(' ');
        }
        return words.substring(0, size);
    }

    /** Bytes that compress as text does. */
    static byte[] text(int size) {
        return words(size).getBytes(StandardCharsets.US_ASCII);
    }

    static ByteBuffer direct(byte[] bytes) {
        return ByteBuffer.allocateDirect(bytes.length).put(bytes).flip();
    }
}
