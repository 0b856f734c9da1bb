import java.nio.file.Paths;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.TreeMap;
import jdk.jfr.Timespan;
import jdk.jfr.Timestamp;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedObject;
import jdk.jfr.consumer.RecordingFile;

/** For each event type, prints a digest of every field that the JDK's reader finds in a file. */
public final class JdkDigest {
    private static final Map<Object, Long> KNOWN = new IdentityHashMap<>();
    private static boolean withTicks;

    private JdkDigest() {}

    public static void main(String[] args) throws Exception {
        withTicks = Boolean.parseBoolean(args[1]);
        Map<String, Long> digests = new TreeMap<>();
        try (RecordingFile file = new RecordingFile(Paths.get(args[0]))) {
            while (file.hasMoreEvents()) {
                RecordedEvent event = file.readEvent();
                digests.merge(event.getEventType().getName(), ofFields(event), Long::sum);
            }
        }
        digests.forEach((type, digest) -> System.out.println(type + " " + digest));
    }

    private static long ofFields(RecordedObject object) {
        long digest = 1;
        for (ValueDescriptor field : object.getFields()) {
            digest = mix(mix(digest, field.getName().hashCode()), of(valueOf(object, field)));
        }
        return digest;
    }

    private static Object valueOf(RecordedObject object, ValueDescriptor field) {
        Timestamp moment = field.getAnnotation(Timestamp.class);
        Timespan span = field.getAnnotation(Timespan.class);
        if (moment != null && moment.value().equals(Timestamp.TICKS)) {
            return withTicks ? object.getInstant(field.getName()) : null;
        }
        if (span != null && span.value().equals(Timespan.TICKS)) {
            return withTicks ? object.getDuration(field.getName()) : null;
        }
        return object.getValue(field.getName());
    }

    private static long of(Object value) {
        if (value instanceof Object[]) {
            return Arrays.stream((Object[]) value).mapToLong(JdkDigest::of)
                    .reduce(2, JdkDigest::mix);
        }
        if (value instanceof RecordedObject) {
            if (KNOWN.putIfAbsent(value, 3L) == null) {
                KNOWN.put(value, ofFields((RecordedObject) value));
            }
            return KNOWN.get(value);
        }
        return value == null ? 0 : value.toString().hashCode();
    }

    private static long mix(long digest, long value) {
        return Long.rotateLeft((digest ^ value) * 0x9E3779B97F4A7C15L, 29);
    }
}
