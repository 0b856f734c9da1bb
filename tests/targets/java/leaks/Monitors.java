/** Inflates monitors, which the JVM frees only at its next sweep. With "idle", it does nothing. */
public final class Monitors {
    private static final int LOCKS_IN_A_STEP = 500;
    private static volatile Object lock;

    private Monitors() {}

    public static void main(String[] args) throws Exception {
        int locks = args[0].equals("idle") ? 0 : LOCKS_IN_A_STEP;
        Paced.run(step -> {
            for (int i = 0; i < locks; i++) {
                lock = new Object();
                synchronized (lock) {
                    lock.hashCode(); // the site
                }
            }
        });
    }
}
