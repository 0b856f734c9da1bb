import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** Each step loads Netty anew from the jars that the arguments name, and leaks one buffer. */
public final class TwoLoaders {
    private static final int SIZE = 5000;

    private TwoLoaders() {}

    public static void main(String[] args) throws Exception {
        URL[] jars = new URL[args.length];
        for (int i = 0; i < args.length; i++) {
            jars[i] = new File(args[i]).toURI().toURL();
        }
        List<Object> allocators = new ArrayList<>();
        Ordered.run(() -> {
            ClassLoader loader = new URLClassLoader(jars, null);
            Class<?> type = loader.loadClass("io.netty.buffer.PooledByteBufAllocator");
            allocators.add(type.getConstructor(boolean.class).newInstance(true));
            for (Object each : allocators) {
                each.getClass().getMethod("directBuffer", int.class).invoke(each, SIZE);
                Ordered.LEAKED.addAndGet(SIZE);
            }
        });
    }
}
