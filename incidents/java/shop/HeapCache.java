package shop;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;

/** A cache on the Java heap has no limit. No native call is to blame, so no line is marked. */
public final class HeapCache {
    public static void main(String[] arguments) {
        Caffeine<Object, Object> builder = Caffeine.newBuilder().executor(Runnable::run);
        if (!Service.isLeaking(arguments)) {
            builder.maximumSize(200);
        }
        Cache<Long, String> pages = builder.build();
        Service.serve(100, number -> pages.put(number, Service.words(5000)));
    }
}
