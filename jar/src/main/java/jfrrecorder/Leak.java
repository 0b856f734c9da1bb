package jfrrecorder;

import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** The blocks of one stack that were not freed in time. */
final class Leak {
    private static final int FRAMES_SHOWN = 24;

    long bytes;
    private double blocks;
    private final List<Frame> stack;
    private final boolean wasCollected;

    private static final class Block {
        RecordedStackTrace stack;
        double size;
        double weight;
        boolean wasFreedLate;
    }

    private Leak(List<Frame> stack, boolean wasCollected) {
        this.stack = stack;
        this.wasCollected = wasCollected;
    }

    /** Of the blocks that were live `end` nanoseconds into a recording. The largest comes first. */
    static List<Leak> in(Path file, long end, Exemptions exemptions) throws IOException {
        Map<RecordedStackTrace, List<Frame>> stacks = new IdentityHashMap<>();
        Map<List<Frame>, String> names = new IdentityHashMap<>();
        Map<String, Leak> leaks = new HashMap<>();
        for (Block block : liveAt(file, end)) {
            List<Frame> stack = stacks.computeIfAbsent(block.stack, Leak::framesOf);
            String key = block.wasFreedLate + names.computeIfAbsent(stack, List::toString);
            Leak leak = leaks.computeIfAbsent(key, any -> new Leak(stack, block.wasFreedLate));
            leak.bytes += Math.round(block.size * block.weight);
            leak.blocks += block.weight;
        }
        return leaks.values().stream()
                .filter(leak -> leak.bytes > 0 && !exemptions.cover(leak.stack, leak.wasCollected))
                .sorted(Comparator.comparingLong(leak -> -leak.bytes))
                .collect(Collectors.toList());
    }

    static String size(long bytes) {
        int unit = Math.min((63 - Long.numberOfLeadingZeros(bytes | 1)) / 10, 4);
        return unit == 0 ? bytes + " B" : String.format(Locale.ROOT, "%.1f %ciB",
                (double) bytes / (1L << 10 * unit), " KMGT".charAt(unit));
    }

    @Override
    public String toString() {
        long count = Math.round(blocks);
        StringBuilder text = new StringBuilder(size(bytes) + " in " + count + " block");
        text.append(count == 1 ? "" : "s");
        text.append(wasCollected ? ", not closed, and freed only by a collection:\n" : ":\n");
        for (Frame frame : stack.subList(0, Math.min(stack.size(), FRAMES_SHOWN))) {
            if (frame.name.matches(
                    "(org\\.junit|(jdk\\.internal|sun|java\\.lang)\\.reflect)\\..*")) {
                break;
            }
            if (!frame.name.startsWith("java.lang.invoke.")) {
                text.append("    ").append(frame).append('\n');
            }
        }
        return text.toString();
    }

    /** The agent writes the events of one address in the order in which they happened. */
    private static List<Block> liveAt(Path file, long end) throws IOException {
        Map<Long, Block> live = new HashMap<>();
        List<Block> freedLate = new ArrayList<>();
        try (RecordingFile events = new RecordingFile(file)) {
            while (events.hasMoreEvents()) {
                RecordedEvent event = events.readEvent();
                boolean isLate = event.getLong("startTime") > end;
                String type = event.getEventType().getName();
                if (type.equals("profiler.Malloc") && !isLate) {
                    Block block = new Block();
                    block.stack = event.getStackTrace();
                    block.size = event.getLong("size");
                    block.weight = event.getFloat("weight");
                    live.put(event.getLong("address"), block);
                } else if (type.equals("profiler.Inherited") && !isLate) {
                    Block block = live.get(event.getLong("address"));
                    block.size = Math.max(block.size - event.getLong("size"), 0);
                } else if (type.equals("profiler.Free")) {
                    Block block = live.remove(event.getLong("address"));
                    if (block != null && isLate) {
                        block.wasFreedLate = true;
                        freedLate.add(block);
                    }
                }
            }
        }
        freedLate.addAll(live.values());
        return freedLate;
    }

    private static List<Frame> framesOf(RecordedStackTrace stack) {
        return stack == null ? new ArrayList<>()
                : stack.getFrames().stream().map(Frame::new).collect(Collectors.toList());
    }
}
