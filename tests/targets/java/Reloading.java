import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.function.Consumer;

/**
 * Reloading unload|redefine ROUNDS CALLS: runs versions of one class that differ only in names or
 * lines, so that the JVM puts each where an earlier one was.
 */
public class Reloading {
    public static class Plugin0000 implements Consumer<Runnable> {
        public void accept(Runnable change) { step0000(change); }

        private void step0000(Runnable change) { Witness.checkAcross(change); }
    }

    private static final class Loader extends ClassLoader {
        Class<?> define(byte[] code) {
            return defineClass(null, code, 0, code.length);
        }
    }

    public static void main(String[] arguments) throws Exception {
        String template = template();
        int rounds = Integer.parseInt(arguments[1]);
        int calls = Integer.parseInt(arguments[2]);
        for (int round = 1; round <= rounds; round++) {
            if (arguments[0].equals("unload")) {
                // Two rounds in a row have the same names, and differ only in their lines.
                String name = String.format("ü%02d", round / 2 % 100);
                byte[] code = version(template.replace("0000", latin(name)), round);
                call(new Loader().define(code), () -> {}, calls);
            } else {
                byte[] code = version(template, round);
                call(Plugin0000.class, () -> redefine(code), 1);
                call(Plugin0000.class, () -> {}, calls);
            }
            System.gc();
        }
        Witness.save();
    }

    @SuppressWarnings("unchecked")
    private static void call(Class<?> type, Runnable change, int calls) throws Exception {
        Consumer<Runnable> plugin = (Consumer<Runnable>) type.getConstructor().newInstance();
        for (int i = 0; i < calls; i++) {
            plugin.accept(change);
        }
    }

    private static void redefine(byte[] code) {
        int error = Witness.redefine(Plugin0000.class, code);
        if (error != 0) {
            throw new AssertionError("JVMTI error " + error);
        }
    }

    // A class file is held as text, a character for each byte.
    private static String template() throws IOException {
        try (InputStream in = Reloading.class.getResourceAsStream("Reloading$Plugin0000.class")) {
            byte[] code = new byte[in.available()];
            new DataInputStream(in).readFully(code);
            return new String(code, StandardCharsets.ISO_8859_1);
        }
    }

    private static String latin(String text) {
        return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
    }

    // Rewrites each line table that has one entry, at index 0.
    private static byte[] version(String template, int round) {
        String table = "\0\0\0\6\0\1\0\0";
        byte[] code = template.getBytes(StandardCharsets.ISO_8859_1);
        for (int at = template.indexOf(table); at >= 0; at = template.indexOf(table, at + 1)) {
            code[at + table.length()] = (byte) (4 + round / 256);
            code[at + table.length() + 1] = (byte) round;
        }
        return code;
    }
}
