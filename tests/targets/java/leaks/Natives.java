// The allocator and a JNI mistake, from natives.c.
final class Natives {
    static {
        System.loadLibrary("natives");
    }

    static native long malloc(long size);

    static native long realloc(long address, long size);

    static native void free(long address);

    static native long openHandle();

    static native void keepGlobally(Object object);

    static native void fillStackWithZeros();

    static native int lengthWithoutRelease(String text);
}
