package shop;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;

/** Calls malloc through a downcall handle that was made before the attach, and never free. */
public final class ForeignMalloc {
    private static final long TILE_BYTES = 16 << 10;
    private static final MethodHandle MALLOC =
        function("malloc", FunctionDescriptor.of(ValueLayout.ADDRESS, ValueLayout.JAVA_LONG));
    private static final MethodHandle FREE =
        function("free", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS));

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        Service.serve(60, number -> drawTile(leaking));
    }

    private static MethodHandle function(String name, FunctionDescriptor signature) {
        Linker linker = Linker.nativeLinker();
        return linker.downcallHandle(linker.defaultLookup().findOrThrow(name), signature);
    }

    private static void drawTile(boolean leaking) {
        try {
            MemorySegment tile = (MemorySegment) MALLOC.invokeExact(TILE_BYTES); // the place
            tile.reinterpret(TILE_BYTES).fill((byte) 1);
            if (!leaking) {
                FREE.invokeExact(tile);
            }
        } catch (Throwable error) {
            throw new IllegalStateException(error);
        }
    }
}
