// Leaks 32 MiB in blocks of 256 B, and the same in blocks of 1 MiB, among blocks that are freed.
public class KnownLeaks {
    private static final int BYTES = 32 << 20;

    public static void main(String[] args) {
        for (int i = 0; i < BYTES / 256; i++) {
            Natives.malloc(256); // small
        }
        for (int i = 0; i < BYTES >> 20; i++) {
            Natives.malloc(1 << 20); // large
            Natives.free(Natives.malloc(1 << 20)); // freed
        }
    }
}
