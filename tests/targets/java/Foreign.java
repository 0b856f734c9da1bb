import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** Foreign COUNT: allocates through plain and critical downcalls, directly and under an upcall. */
public class Foreign {
    private static final Linker LINKER = Linker.nativeLinker();
    private static final FunctionDescriptor SIZE = FunctionDescriptor.ofVoid(ValueLayout.JAVA_INT);
    private static final int FIRST_SIZE = Witness.nextSize(); // Loads the library.
    private static final MethodHandle PLAIN = downcall("witness_allocate", SIZE);
    private static final MethodHandle CRITICAL = downcall("witness_allocate", SIZE, critical());
    private static final MethodHandle CALL =
            downcall("witness_call", FunctionDescriptor.ofVoid(ValueLayout.ADDRESS));

    public static void main(String[] arguments) throws Throwable {
        MethodHandle both = MethodHandles.lookup()
                .findStatic(Foreign.class, "allocateBoth", MethodType.methodType(void.class));
        MemorySegment upcall = LINKER.upcallStub(both, FunctionDescriptor.ofVoid(), Arena.global());
        for (int i = 0; i < Integer.parseInt(arguments[0]); i++) {
            allocateBoth();
            CALL.invokeExact(upcall);
        }
        Witness.save();
    }

    private static void allocateBoth() {
        try {
            PLAIN.invokeExact(noted(new Throwable()));
            CRITICAL.invokeExact(noted(new Throwable()));
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }

    private static int noted(Throwable here) {
        int size = Witness.nextSize();
        Witness.note(here.getStackTrace(), size);
        return size;
    }

    private static MethodHandle downcall(String name, FunctionDescriptor type, Linker.Option... how) {
        return LINKER.downcallHandle(SymbolLookup.loaderLookup().find(name).get(), type, how);
    }

    private static Linker.Option critical() {
        try {
            return (Linker.Option) (Runtime.version().feature() == 21
                    ? Linker.Option.class.getMethod("isTrivial").invoke(null)
                    : Linker.Option.class.getMethod("critical", boolean.class).invoke(null, false));
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
