package jfrrecorder;

import static jfrrecorder.JmcRecording.FREE;
import static jfrrecorder.JmcRecording.MALLOC;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import jfrrecorder.RecordedJvm.Way;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** The allocations and frees that JMC finds, on every JDK and by both ways of starting. */
class AllocationTest {
    @TempDir
    Path folder;

    static Stream<Arguments> everyJdkWayAndMode() {
        return RecordedJvm.SUPPORTED.stream().flatMap(jdk -> Arrays.stream(Way.values())
                .flatMap(way -> Stream.of("vm", "vmx").map(mode -> Arguments.of(jdk, way, mode))));
    }

    @ParameterizedTest(name = "{0} {1} cstack={2}")
    @MethodSource("everyJdkWayAndMode")
    void directBuffersAreRecordedAndFreed(String jdk, Way way, String mode) throws Exception {
        JmcRecording recording = record(jdk, way, "nativemem=0,cstack=" + mode);

        List<Event> buffers = recording.buffers();
        assertEquals(1000, buffers.size());
        for (Event buffer : buffers) {
            assertNotEquals(0, buffer.number("address"));
            assertEquals(1.0, buffer.quantity("weight").doubleValue());
            assertEquals(buffer.number("size"), buffer.number("estimatedSize"));
            List<String> methods = buffer.methods();
            assertTrue(methods.contains("java.nio.ByteBuffer.allocateDirect"), methods::toString);
            assertTrue(methods.get(0).endsWith(".malloc"), methods::toString);
            boolean endsInJava = methods.get(methods.size() - 1).equals("java.lang.Thread.run");
            assertEquals(mode.equals("vm"), endsInJava, methods::toString);
        }

        Map<Long, Event> live = new HashMap<>();
        for (Event event : recording.events(MALLOC, FREE)) {
            if (event.type().getIdentifier().equals(MALLOC)) {
                live.put(event.number("address"), event);
            } else {
                assertNotNull(live.remove(event.number("address")), "a Free without its Malloc");
            }
        }
        assertFalse(live.values().stream().anyMatch(Event::isDirectBuffer), "a buffer's Free is lost");
    }

    @ParameterizedTest
    @EnumSource
    void nofreeRecordsNoFrees(Way way) throws Exception {
        JmcRecording recording = record(RecordedJvm.defaultJdk(), way, "nativemem=0,nofree");

        assertEquals(1000, recording.buffers().size());
        assertEquals(0, recording.events(FREE).size());
    }

    private JmcRecording record(String jdk, Way way, String options) throws Exception {
        try (RecordedJvm jvm = new RecordedJvm(jdk, way, options, folder)) {
            jvm.allocate();
            jvm.release();
            return jvm.finish();
        }
    }
}
