package jfrrecorder;

import java.util.List;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.item.IAccessorKey;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IType;
import org.openjdk.jmc.common.unit.IQuantity;

/** One of JMC's items, with its fields by name. */
record Event(IType<IItem> type, IItem item) {
    IAccessorKey<?> key(String field) {
        return type.getAccessorKeys().keySet().stream()
                .filter(key -> key.getIdentifier().equals(field))
                .findFirst()
                .orElseThrow(() -> new AssertionError(type.getIdentifier() + " has no " + field));
    }

    Object get(String field) {
        return type.getAccessor(key(field)).getMember(item);
    }

    IQuantity quantity(String field) {
        return (IQuantity) get(field);
    }

    long number(String field) {
        return quantity(field).longValue();
    }

    String label(String field) {
        return type.getAccessorKeys().get(key(field)).getName();
    }

    List<? extends IMCFrame> frames() {
        IMCStackTrace stack = (IMCStackTrace) get("stackTrace");
        return stack == null ? List.of() : stack.getFrames();
    }

    /** Each frame as `class.method`, innermost first. */
    List<String> methods() {
        return frames().stream().map(IMCFrame::getMethod)
                .map(method -> method.getType().getFullName() + "." + method.getMethodName())
                .toList();
    }

    /** The JVM also allocates for itself below allocateDirect, when it loads and links classes. */
    boolean isDirectBuffer() {
        List<String> methods = methods();
        int constructor = methods.indexOf("java.nio.DirectByteBuffer.<init>");
        return constructor > 0
                && methods.get(constructor - 1).endsWith("Unsafe.allocateMemory")
                && methods.contains("DirectBuffers.makeBuffer")
                && number("size") == 1024;
    }
}
