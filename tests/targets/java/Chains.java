import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Random;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.Stream;

/** Chains COUNT [virtual]: strings together seeded random chains of every kind of call. */
public class Chains {
    private static final int KINDS = 20;
    private static final int DEOPTIMIZATIONS = 4;
    private static final MutableCallSite SWITCH = new MutableCallSite(constant(0));
    private static final MethodHandle SWITCHED = SWITCH.dynamicInvoker();
    private static final MethodHandle HANDLE;
    private static final Method REFLECTED;
    private static volatile long sink;

    static {
        try {
            REFLECTED = Chains.class.getDeclaredMethod("next");
            HANDLE = MethodHandles.lookup().unreflect(REFLECTED);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }

    private final Random random;
    private final boolean deoptimizes;
    private int links;

    private Chains(int seed, boolean deoptimizes) {
        this.random = new Random(seed * 0x9e3779b97f4a7c15L);
        this.deoptimizes = deoptimizes;
        this.links = 1 + random.nextInt(5);
    }

    public static void main(String[] arguments) throws Exception {
        int count = Integer.parseInt(arguments[0]);
        ExecutorService virtual = arguments.length == 1 ? null : (ExecutorService)
                Executors.class.getMethod("newVirtualThreadPerTaskExecutor").invoke(null);
        for (int seed = 1; seed <= count; seed++) {
            Chains chain = new Chains(seed, seed % (count / DEOPTIMIZATIONS) == 0);
            if (virtual == null) {
                chain.next();
            } else {
                virtual.submit(chain::next).get();
            }
        }
        Witness.save();
    }

    void next() {
        try {
            int switched = (int) SWITCHED.invokeExact();
            if (links-- > 0) {
                link(random.nextInt(KINDS));
                return;
            }
            if (deoptimizes) {
                // Throws away the code of each frame of next() that is on the stack.
                SWITCH.setTarget(constant(switched + 1));
            }
            Witness.check();
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private void link(int kind) throws Throwable {
        switch (kind) {
            case 0: first(); break;
            case 1: (random.nextBoolean() ? new Base() : new Derived()).go(this); break;
            case 2: new Defaulted() {}.go(this); break;
            case 3: run(() -> next()); break;
            case 4: run(this::next); break;
            case 5: HANDLE.invokeExact(this); break;
            case 6: HANDLE.invokeWithArguments(this); break;
            case 7: REFLECTED.invoke(this); break;
            case 8: new Built(this); break;
            case 9: locked(); break;
            case 10: caught(); break;
            case 11: loop(); break;
            case 12: Witness.callBack(this::next); break;
            case 13: proxied(); break;
            case 14: größe計算𝒳(); break;
            case 15: spilled(1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11.5); break;
            case 16: Stream.of(this).forEach(Chains::next); break;
            case 17: recurse(random.nextInt(6)); break;
            default: yielding();
        }
    }

    private static MethodHandle constant(int value) {
        return MethodHandles.constant(int.class, value).asType(MethodType.methodType(int.class));
    }

    private void first() { second(); }

    private void second() { third(); }

    private void third() { next(); }

    private void größe計算𝒳() { next(); }

    private static void run(Runnable task) { task.run(); }

    private synchronized void locked() { next(); }

    private void caught() {
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException e) {
            next();
        } finally {
            sink++;
        }
    }

    // Long enough, now and then, to be replaced on the stack. Its lines do not run in order.
    private void loop() {
        int turns = random.nextInt(20) == 0 ? 70_000 : 3;
        long sum = 0;
        for (int i = 0;
                i <= turns;
                i += i == turns ? once() : 1) {
            sum += i;
        }
        sink = sum;
    }

    private int once() {
        next();
        return 1;
    }

    private void proxied() {
        Class<?>[] types = {Runnable.class};
        run((Runnable) Proxy.newProxyInstance(Chains.class.getClassLoader(), types, (p, m, a) -> {
            next();
            return null;
        }));
    }

    // More arguments than there are registers.
    private void spilled(long a, long b, long c, long d, long e, long f, long g, long h, long i,
            long j, double k) {
        next();
        sink = a + b + c + d + e + f + g + h + i + j + (long) k;
    }

    private void recurse(int depth) {
        if (depth == 0) {
            next();
        } else {
            recurse(depth - 1);
        }
    }

    // A virtual thread comes back from this with most of its frames frozen.
    private void yielding() {
        if (Thread.currentThread().getName().isEmpty()) {
            Thread.yield();
        }
        next();
    }

    static class Base {
        void go(Chains chain) { chain.next(); }
    }

    static class Derived extends Base {
        @Override
        void go(Chains chain) { super.go(chain); }
    }

    interface Defaulted {
        default void go(Chains chain) { chain.next(); }
    }

    static class Built {
        Built(Chains chain) { chain.next(); }
    }
}
