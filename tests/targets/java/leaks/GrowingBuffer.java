// One buffer that grows for ever by realloc, and a large one that is reallocated only once.
// With "often", it grows in so many small appends that the agent thins their samples.
public class GrowingBuffer {
    private static final long MIB = 1 << 20;
    private static long log;
    private static long logBytes;
    private static long table = Natives.malloc(200 * MIB);

    public static void main(String[] args) throws Exception {
        int appendsInAStep = args[0].equals("often") ? 32 : 1;
        Paced.run(step -> {
            if (step == 10) {
                table = Natives.realloc(table, 201 * MIB); // once
            }
            for (int i = 0; i < appendsInAStep; i++) {
                logBytes += MIB / 4 / appendsInAStep;
                log = Natives.realloc(log, logBytes); // the site
            }
        });
    }
}
