/** Leaks a large block in each step, and frees only the first of them, much later. */
public final class OneFree {
    private static final int BLOCK_BYTES = 1 << 20;
    private static final int STEP_OF_THE_FREE = 100;
    private static long first;

    private OneFree() {}

    public static void main(String[] args) throws Exception {
        Paced.run(step -> {
            long block = Natives.malloc(BLOCK_BYTES); // the site
            if (step == 1) {
                first = block;
            } else if (step == STEP_OF_THE_FREE) {
                Natives.free(first);
            }
        });
    }
}
