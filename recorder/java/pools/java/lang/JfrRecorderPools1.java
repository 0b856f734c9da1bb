package java.lang;

import sun.misc.Unsafe;

/**
 * What the probes in a pool's classes call. It passes on to the agent only the calls that matter.
 *
 * <p>Every class loader finds a class of this package. The build makes a second copy for JDK 9 and
 * later, which uses jdk.internal.misc.Unsafe. The layouts are those of native/agent/pools/lanes.h
 * and native/agent/resources/filter.h.
 */
public final class JfrRecorderPools1 {
    private static final Unsafe MEMORY = Unsafe.getUnsafe();
    // The agent puts its addresses in the place of these two.
    private static final long LANES = 0x4c414e45532e2e2eL;
    private static final long FILTER = 0x46494c5445522e2eL;
    private static final int LANE_COUNT = 256;
    private static final int LANE_SIZE = 64;
    private static final int HANDOVERS_AT = 8;
    private static final int FILTER_SHIFT = 10;
    private static final int FILTER_BITS = 1 << 20;

    private JfrRecorderPools1() {}

    /** A buffer has got the bytes at this offset of a chunk. */
    public static void taken(Object buffer, Object chunk, int offset, long size) {
        long lane = lane();
        long left = MEMORY.getLong(lane) - size;
        if (left >= 0) {
            MEMORY.putLong(lane, left);
        } else {
            trySample(lane, buffer, chunk, offset, size);
        }
    }

    /** It is about to give them back. An empty buffer may share its offset with another. */
    public static void released(Object chunk, int offset, long size) {
        if (chunk != null && mayBeSampled(chunk, offset) && size != 0) {
            tryGiveBack(chunk, offset);
        }
    }

    /** A pipeline is about to hand a message to the handler of this context. */
    public static void received(Object message, Object context) {
        if (MEMORY.getInt(lane() + HANDOVERS_AT) > 0) {
            tryFollow(message, context);
        }
    }

    private static boolean mayBeSampled(Object chunk, int offset) {
        int bit = (offset ^ System.identityHashCode(chunk)) >>> FILTER_SHIFT & (FILTER_BITS - 1);
        return (MEMORY.getLong(FILTER + bit / Long.SIZE * Long.BYTES) >>> bit & 1) != 0;
    }

    private static void trySample(long lane, Object buffer, Object chunk, int offset, long size) {
        try {
            sample(lane, buffer, chunk, key(chunk, offset), size);
        } catch (StackOverflowError ignored) {
            // A call of native code needs more stack than the program's own calls here do.
        }
    }

    private static void tryGiveBack(Object chunk, int offset) {
        try {
            giveBack(lane(), key(chunk, offset));
        } catch (StackOverflowError ignored) {
            // As above.
        }
    }

    private static void tryFollow(Object message, Object context) {
        try {
            follow(lane(), message, context);
        } catch (StackOverflowError ignored) {
            // As above.
        }
    }

    // The agent calls this before it inserts a probe, so that none has to link a method.
    private static boolean link() {
        sample(0, null, null, 0, 0);
        giveBack(0, 0);
        follow(0, null, null);
        return lanes() == LANES;
    }

    // A thread's identity hash would be slow to read while another thread joins it.
    private static long lane() {
        return LANES + (Thread.currentThread().getId() & (LANE_COUNT - 1)) * LANE_SIZE;
    }

    // The chunk is in the lower half too, since that half picks the filter's bit.
    private static long key(Object chunk, int offset) {
        int hash = System.identityHashCode(chunk);
        return (long) hash << Integer.SIZE | Integer.toUnsignedLong(offset ^ hash);
    }

    private static native long lanes();

    private static native void sample(long lane, Object buffer, Object chunk, long key, long size);

    private static native void giveBack(long lane, long key);

    private static native void follow(long lane, Object message, Object context);
}
