// Small handles that are never closed. Every fiftieth keeps a large cache block alive.
public class PinningHandles {
    public static void main(String[] args) throws Exception {
        Paced.run(step -> {
            for (int i = 0; i < 50; i++) {
                Natives.openHandle(); // the site
            }
            Natives.malloc(256 * 1024); // the cache
        });
    }
}
