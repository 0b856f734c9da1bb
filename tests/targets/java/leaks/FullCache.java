// A full LRU cache of native blocks that turns over. With "leak", it drops what it evicts.
import java.util.ArrayDeque;

public class FullCache {
    private static final int ENTRIES = 20_000;
    private static final int ENTRY_BYTES = 64 * 1024;

    public static void main(String[] args) throws Exception {
        boolean leaks = args[0].equals("leak");
        ArrayDeque<Long> cache = new ArrayDeque<>();
        while (cache.size() < ENTRIES) {
            cache.add(Natives.malloc(ENTRY_BYTES));
        }
        Paced.run(step -> {
            for (int i = 0; i < 8; i++) {
                long evicted = cache.remove();
                if (!leaks) {
                    Natives.free(evicted);
                }
                cache.add(Natives.malloc(ENTRY_BYTES)); // the site
            }
        });
    }
}
