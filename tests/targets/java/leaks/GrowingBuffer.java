// One buffer that grows for ever by realloc, and a large one that is reallocated only once.
public class GrowingBuffer {
    private static final long MIB = 1 << 20;
    private static long log;
    private static long table = Natives.malloc(200 * MIB);

    public static void main(String[] args) throws Exception {
        Paced.run(step -> {
            if (step == 10) {
                table = Natives.realloc(table, 201 * MIB); // once
            }
            log = Natives.realloc(log, (step + 1) * MIB / 4); // the site
        });
    }
}
