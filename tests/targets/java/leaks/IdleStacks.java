import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Has a few idle threads, whose stacks are resident far below any call. */
public final class IdleStacks {
    private static final int THREADS = 24;
    private static final long STACK_BYTES = 4 << 20;

    private IdleStacks() {}

    public static void main(String[] args) throws Exception {
        CountDownLatch filled = new CountDownLatch(THREADS);
        Runnable idle = () -> {
            Natives.fillStackWithZeros();
            filled.countDown();
            while (true) {
                LockSupport.park();
            }
        };
        for (int i = 0; i < THREADS; i++) {
            new Thread(null, idle, "idle-" + i, STACK_BYTES).start();
        }
        filled.await();
        Paced.run(step -> {});
    }
}
