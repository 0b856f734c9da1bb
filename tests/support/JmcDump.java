// Prints what JDK Mission Control's parser finds in recordings, as one JSON value a line.
import java.io.BufferedOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCStackTrace;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.IMCType;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IType;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

public class JmcDump {
    private static final PrintStream OUT = new PrintStream(new BufferedOutputStream(System.out));

    public static void main(String[] args) throws Exception {
        switch (args[0]) {
            case "events" -> printEvents(load(args[2]), args[1]);
            case "types" -> printTypes(load(args[1]));
            case "counts" -> Arrays.stream(args).skip(1).forEach(JmcDump::printCounts);
            default -> throw new IllegalArgumentException(args[0]);
        }
        OUT.flush();
    }

    private static IItemCollection load(String path) throws Exception {
        return JfrLoaderToolkit.loadEvents(new File(path));
    }

    private static void printEvents(IItemCollection events, String pattern) {
        for (IItemIterable items : events) {
            IType<IItem> type = items.getType();
            if (!type.getIdentifier().matches(pattern)) {
                continue;
            }
            for (IItem item : items) {
                Map<String, Object> values = new LinkedHashMap<>();
                for (var key : type.getAccessorKeys().keySet()) {
                    values.put(key.getIdentifier(), type.getAccessor(key).getMember(item));
                }
                OUT.println(json(object("type", type.getIdentifier(), "values", values)));
            }
        }
    }

    private static void printTypes(IItemCollection events) {
        for (IItemIterable items : events) {
            IType<IItem> type = items.getType();
            Map<String, Object> fields = new LinkedHashMap<>();
            type.getAccessorKeys().forEach((key, about) -> fields.put(key.getIdentifier(), object(
                    "label", about.getName(), "content", key.getContentType().getIdentifier())));
            OUT.println(json(object("type", type.getIdentifier(), "label", type.getName(),
                    "description", type.getDescription(), "fields", fields)));
        }
    }

    private static void printCounts(String path) {
        try {
            Map<String, Long> counts = new LinkedHashMap<>();
            for (IItemIterable items : load(path)) {
                if (items.hasItems()) {
                    counts.merge(items.getType().getIdentifier(), items.getItemCount(), Long::sum);
                }
            }
            OUT.println(json(counts));
        } catch (Exception refusal) {
            OUT.println(json(refusal.toString()));
        }
    }

    /** Turns one of JMC's values into maps, lists, numbers and strings. */
    private static Object plain(Object value) {
        if (value instanceof IQuantity quantity) {
            if (quantity.getType() == UnitLookup.TIMESTAMP) {
                return quantity.clampedLongValueIn(UnitLookup.EPOCH_NS);
            }
            if (quantity.getType() == UnitLookup.TIMESPAN) {
                return quantity.clampedLongValueIn(UnitLookup.NANOSECOND);
            }
            return quantity.numberValue();
        }
        if (value instanceof IMCThread thread) {
            return object("name", thread.getThreadName(), "javaId", thread.getThreadId());
        }
        if (value instanceof IMCStackTrace stack) {
            boolean truncated = stack.getTruncationState().isTruncated();
            return object("truncated", truncated, "frames", new ArrayList<>(stack.getFrames()));
        }
        if (value instanceof IMCFrame frame) {
            var method = frame.getMethod();
            return object("class", method.getType(), "method", method.getMethodName(),
                    "descriptor", method.getFormalDescriptor(), "line", frame.getFrameLineNumber(),
                    "bci", frame.getBCI(), "type", frame.getType().getName());
        }
        if (value instanceof IMCType type) {
            return type.getFullName();
        }
        return value instanceof Object[] array ? Arrays.asList(array) : value;
    }

    private static String json(Object raw) {
        Object value = plain(raw);
        if (value instanceof Map<?, ?> map) {
            StringJoiner members = new StringJoiner(",", "{", "}");
            map.forEach((key, member) -> members.add(json(key) + ":" + json(member)));
            return members.toString();
        }
        if (value instanceof List<?> list) {
            StringJoiner elements = new StringJoiner(",", "[", "]");
            list.forEach(element -> elements.add(json(element)));
            return elements.toString();
        }
        if (value == null || value instanceof Number || value instanceof Boolean) {
            return String.valueOf(value);
        }
        StringBuilder text = new StringBuilder("\"");
        for (char c : String.valueOf(value.toString()).toCharArray()) {
            boolean safe = c >= ' ' && c <= '~' && c != '"' && c != '\\';
            text.append(safe ? String.valueOf(c) : String.format("\\u%04x", (int) c));
        }
        return text.append('"').toString();
    }

    private static Map<String, Object> object(Object... namesAndValues) {
        Map<String, Object> members = new LinkedHashMap<>();
        for (int i = 0; i < namesAndValues.length; i += 2) {
            members.put((String) namesAndValues[i], namesAndValues[i + 1]);
        }
        return members;
    }
}
