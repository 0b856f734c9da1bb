package jfrrecorder;

import static jfrrecorder.JmcRecording.MALLOC;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.regex.Pattern;
import jfrrecorder.RecordedJvm.Way;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.openjdk.jmc.common.item.Aggregators;
import org.openjdk.jmc.common.item.Attribute;
import org.openjdk.jmc.common.item.IAttribute;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.jdk.JdkAttributes;
import org.openjdk.jmc.flightrecorder.jdk.JdkFilters;
import org.openjdk.jmc.flightrecorder.stacktrace.FrameSeparator;
import org.openjdk.jmc.flightrecorder.stacktrace.FrameSeparator.FrameCategorization;
import org.openjdk.jmc.flightrecorder.stacktrace.tree.Node;
import org.openjdk.jmc.flightrecorder.stacktrace.tree.StacktraceTreeModel;

/** What JMC's Memory page and flame graph show of a recording, and of its leaks view. */
class ViewTest {
    private static final IAttribute<IQuantity> ESTIMATE =
            Attribute.attr("estimatedSize", "Estimated Size", UnitLookup.MEMORY);
    private static final double KEPT = 1000 * 1024;
    private static JmcRecording whole;
    private static JmcRecording view;
    private static String leaks;

    @BeforeAll
    static void record(@TempDir Path folder) throws Exception {
        String jdk = RecordedJvm.defaultJdk();
        try (var jvm = new RecordedJvm(jdk, Way.ATTACH, "nativemem=0", folder)) {
            jvm.allocate();
            jvm.release();
            jvm.allocate();
            whole = jvm.finish();
        }
        Path file = folder.resolve("leaks.jfr");
        leaks = Commands.jfrRead(whole.file, "--leaks", "--json", "--jfr", file);
        view = new JmcRecording(file);
    }

    @Test
    void theMemoryPageChartsTheResidentSize() throws Exception {
        long rss = figure(Commands.jfrRead(whole.file, "--memory", "--json"), "rss");
        for (JmcRecording each : new JmcRecording[] {whole, view}) {
            IItemCollection sizes = each.items.apply(JdkFilters.RSS);
            IQuantity most = sizes.getAggregate(Aggregators.max(JdkAttributes.RSS_SIZE));
            IQuantity peak = sizes.getAggregate(Aggregators.max(JdkAttributes.RSS_PEAK));
            assertEquals(rss, most.doubleValueIn(UnitLookup.BYTE), 0.15 * rss);
            assertTrue(peak.compareTo(most) >= 0);
            assertTrue(each.items.apply(JdkFilters.CLASS_LOAD_STATISTICS).hasItems());
            assertTrue(each.items.apply(ItemFilters.type("jdk.JavaThreadStatistics")).hasItems());
        }
    }

    @Test
    void theFlameGraphOfTheViewIsTheLeak() {
        assertEquals(2 * KEPT, bytesAt(flameGraph(whole.items), "keepBuffers"), 0.02 * KEPT);
        assertEquals(KEPT, bytesAt(flameGraph(view.items), "keepBuffers"), 0.02 * KEPT);
        double drawn = flameGraph(view.items).getChildren().stream()
                .mapToDouble(ViewTest::bytesOf).sum();
        assertEquals(figure(leaks, "total_bytes"), drawn, 1);
        assertFalse(view.items.apply(ItemFilters.type(JmcRecording.FREE)).hasItems());
    }

    @Test
    void theViewKeepsTimesAndHasTheAnswer() {
        assertEquals(1000, view.buffers().size());
        assertEquals(millis(whole.buffers().get(1999)), millis(view.buffers().get(999)), 2);
        assertEquals(1, view.events("profiler.Diagnosis").size());
        assertEquals(view.category(MALLOC), view.category("profiler.Diagnosis").subList(0, 2));
    }

    private static double millis(Event event) {
        return event.quantity("startTime").doubleValueIn(UnitLookup.EPOCH_MS);
    }

    private static Node flameGraph(IItemCollection items) {
        var byMethod = new FrameSeparator(FrameCategorization.METHOD, false);
        return new StacktraceTreeModel(items, byMethod, false, ESTIMATE).getRoot();
    }

    private static double bytesOf(Node node) {
        return node.getCumulativeWeight() * 1024; // JMC weighs memory in KiB.
    }

    private static double bytesAt(Node node, String method) {
        if (!node.isRoot() && node.getFrame().getMethod().getMethodName().equals(method)) {
            return bytesOf(node);
        }
        return node.getChildren().stream().mapToDouble(child -> bytesAt(child, method)).sum();
    }

    private static long figure(String json, String name) {
        var match = Pattern.compile("\"" + name + "\": (\\d+)").matcher(json);
        assertTrue(match.find(), json);
        return Long.parseLong(match.group(1));
    }
}
