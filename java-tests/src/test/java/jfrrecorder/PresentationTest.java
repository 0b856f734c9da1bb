package jfrrecorder;

import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toSet;
import static jfrrecorder.JmcRecording.FREE;
import static jfrrecorder.JmcRecording.MALLOC;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jfrrecorder.RecordedJvm.Way;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.IMCFrame;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.LabeledIdentifier;

/** What JMC makes of a sampled recording of several chunks: units, labels, threads and frames. */
class PresentationTest {
    private static final int ROUNDS = 4;
    private static final int INTERVAL = 2048;
    private static final Set<Long> THREAD_IDS = new HashSet<>();
    private static JmcRecording recording;

    @BeforeAll
    static void record(@TempDir Path folder) throws Exception {
        String options = "nativemem=" + INTERVAL + ",rate=0,chunksize=4k,label=release:42";
        // Only the program's class is compiled, so that one stack has frames of every type.
        String[] flags = {
            "-Xcomp", "-XX:TieredStopAtLevel=1", "-XX:CompileCommand=compileonly,DirectBuffers::*",
        };
        try (var jvm = new RecordedJvm(RecordedJvm.defaultJdk(), Way.ATTACH, options, folder, flags)) {
            for (int round = 0; round < ROUNDS; round++) {
                THREAD_IDS.add(jvm.allocate());
                jvm.flush();
            }
            recording = jvm.finish();
        }
    }

    @Test
    void everyChunkIsRead() throws Exception {
        assertTrue(recording.chunks() >= ROUNDS, recording.chunks() + " chunks");
        String summary = Commands.jfrRead(recording.file, "--json");
        assertEquals(member(summary, "chunks"), recording.chunks());
        assertEquals(member(summary, MALLOC), recording.events(MALLOC).size());
    }

    @Test
    void sizesAreMemoryAndAddressesAreAddresses() {
        Event malloc = recording.buffers().get(0);
        assertEquals(UnitLookup.BYTE.quantity(1024), malloc.quantity("size"));
        assertEquals(UnitLookup.MEMORY, malloc.key("estimatedSize").getContentType());
        assertEquals(UnitLookup.ADDRESS, malloc.key("address").getContentType());
        assertEquals(UnitLookup.ADDRESS, recording.events(FREE).get(0).key("address").getContentType());
    }

    @Test
    void estimatedSizeSumsToOurTotal() throws Exception {
        var column = Attribute.attr("estimatedSize", "Estimated Size", UnitLookup.MEMORY);
        IQuantity sum = recording.items.apply(ItemFilters.type(MALLOC))
                .getAggregate(Aggregators.sum(column));
        String allocations = Commands.jfrRead(recording.file, "--allocs", "--json");
        assertEquals(member(allocations, "total_bytes"), sum.longValueIn(UnitLookup.BYTE));
    }

    @Test
    void weightsAreThoseOfPoissonSampling() {
        double weight = 1 / (1 - Math.exp(-1024.0 / INTERVAL));
        for (Event buffer : recording.buffers()) {
            assertEquals(weight, buffer.quantity("weight").doubleValue(), 1e-5);
            assertEquals(1024 * weight, buffer.number("estimatedSize"), 1);
        }
        // Six standard deviations of the binomial count.
        assertEquals(ROUNDS * 1000 / weight, recording.buffers().size(), 186);
    }

    @Test
    void typesHaveTheirCategoryAndLabels() {
        List<String> category = List.of("Java Virtual Machine", "Native Memory");
        assertEquals(category, recording.category(MALLOC));
        assertEquals(category, recording.category(FREE));
        Event malloc = recording.buffers().get(0);
        assertEquals("malloc", malloc.type().getName());
        assertEquals("free", recording.events(FREE).get(0).type().getName());
        assertEquals("Sample weight", malloc.label("weight"));
        assertEquals("Estimated Size", malloc.label("estimatedSize"));
    }

    @Test
    void settingsBelongToTheMallocType() {
        Map<Object, Set<Object>> settings = recording.events("jdk.ActiveSetting").stream()
                .filter(setting -> setting.get("settingFor") instanceof LabeledIdentifier type
                        && type.getInterfaceId().equals(MALLOC))
                .collect(groupingBy(it -> it.get("name"), mapping(it -> it.get("value"), toSet())));
        assertEquals(Set.of("true"), settings.get("enabled"));
        assertEquals(Set.of(String.valueOf(INTERVAL)), settings.get("nativemem"));
        assertEquals(Set.of("false"), settings.get("nofree"));
        assertEquals(Set.of("vm"), settings.get("cstack"));
        assertEquals(Set.of("release:42"), settings.get("label"));
    }

    @Test
    void threadsHaveTheirJavaNamesAndIds() {
        Map<IMCThread, Long> samples = recording.buffers().stream()
                .collect(groupingBy(buffer -> (IMCThread) buffer.get("eventThread"), counting()));
        assertEquals(THREAD_IDS, samples.keySet().stream().map(IMCThread::getThreadId).collect(toSet()));
        samples.keySet().forEach(thread -> assertEquals("buffer-maker-é", thread.getThreadName()));
    }

    @Test
    void framesHaveTheirTypesAndLines() throws Exception {
        for (Event buffer : recording.buffers()) {
            assertEquals(IMCFrame.Type.NATIVE, buffer.frames().get(0).getType());
            assertEquals(IMCFrame.Type.INTERPRETED, frame(buffer, "java.lang.Thread.run").getType());
            IMCFrame outer = frame(buffer, "DirectBuffers.keepBuffers");
            assertEquals(IMCFrame.Type.JIT_COMPILED, outer.getType());
            assertEquals(lineOf("KEPT.add(makeBuffer())"), outer.getFrameLineNumber());
            IMCFrame inner = frame(buffer, "DirectBuffers.makeBuffer");
            assertEquals(IMCFrame.Type.INLINED, inner.getType());
            assertEquals(lineOf("ByteBuffer.allocateDirect"), inner.getFrameLineNumber());
        }
    }

    private static IMCFrame frame(Event event, String method) {
        assertTrue(event.methods().contains(method), () -> method + " in " + event.methods());
        return event.frames().get(event.methods().indexOf(method));
    }

    private static int lineOf(String code) throws Exception {
        String source = Files.readString(Path.of("src/main/java/DirectBuffers.java"));
        return source.substring(0, source.indexOf(code)).split("\n", -1).length;
    }

    private static long member(String json, String name) {
        Matcher matcher = Pattern.compile(Pattern.quote('"' + name + '"') + ": *(\\d+)").matcher(json);
        assertTrue(matcher.find(), () -> name + " in " + json);
        return Long.parseLong(matcher.group(1));
    }
}
