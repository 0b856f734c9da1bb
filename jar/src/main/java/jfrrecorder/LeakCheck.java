package jfrrecorder;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Says whether the code between {@link #start} and {@link #finish} left native memory behind. */
public final class LeakCheck {
    private static final Pattern SIZE =
            Pattern.compile("(?i)(\\d+\\.?\\d*|\\.\\d+)\\s*(?:([kmgt])(?:i?b)?|b?)");
    private static final int SITES_SHOWN = 5;
    private static final int SMALLEST_SHOWN = 20; // A twentieth of the largest.
    private static final int CLEANER_MILLIS = 50;
    private static final int MOST_COLLECTIONS = 20;

    private final long limit;
    private final Exemptions exemptions;
    private final NativeRecording recording;

    private LeakCheck(long limit, Exemptions exemptions, NativeRecording recording) {
        this.limit = limit;
        this.exemptions = exemptions;
        this.recording = recording;
    }

    /**
     * Starts to record every allocation.
     *
     * @param over the most that may be left, such as "128k"
     * @param suppress patterns of frames, such as "com.shop.Cache.*", whose stacks do not count
     * @param options more options for the agent
     */
    public static LeakCheck start(String over, String[] suppress, String... options) {
        long limit = bytesIn(over);
        List<String> words = new ArrayList<>(Arrays.asList("nativemem=0", "nommap"));
        words.addAll(Arrays.asList(options));
        if (Agent.request("check " + String.join(",", words)).flag("rotates")
                || words.stream().anyMatch(word -> word.matches(".*\\b(nofree|pools)\\b.*"))) {
            throw new RecorderException("a leak check takes neither nofree, rotate nor pools");
        }
        try {
            Class.forName("jdk.jfr.consumer.RecordingFile");
        } catch (ClassNotFoundException error) {
            throw new RecorderException(
                    "a leak check needs the module jdk.jfr, which OpenJDK has from 8u262", error);
        }
        Path file = Paths.get(System.getProperty("java.io.tmpdir"))
                .resolve("native-leaks-%p-" + System.nanoTime() + ".jfr");
        return new LeakCheck(limit, new Exemptions(suppress),
                NativeRecording.start(file, words.toArray(new String[0])));
    }

    /** What is wrong, with the stacks. What cannot be judged is wrong, too. */
    public Optional<String> finish() throws InterruptedException {
        Reply atEnd;
        try {
            atEnd = recording.ask("dump");
            if (atEnd.number("live_bytes") > limit) {
                awaitCleaners();
            }
        } finally {
            recording.close();
        }
        Path file = recording.file();
        try {
            Optional<String> complaint = judge(atEnd, file);
            if (!complaint.isPresent()) {
                Files.delete(file);
            }
            return complaint;
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private Optional<String> judge(Reply atEnd, Path file) throws IOException {
        String blindness = !atEnd.flag("recording") ? "The recording ended early."
                : atEnd.number("declined_samples") > 0
                ? "The agent ran out of room; raise memlimit."
                : atEnd.notice("no-java-frames");
        if (blindness != null) {
            return Optional.of("Leaks cannot be checked. " + blindness);
        }
        if (atEnd.number("live_bytes") <= limit) {
            return Optional.empty();
        }
        long end = (atEnd.number("elapsed_ms") + 1) * 1_000_000;
        List<Leak> leaks = Leak.in(file, end, exemptions);
        long total = leaks.stream().mapToLong(leak -> leak.bytes).sum();
        if (total <= limit) {
            return Optional.empty();
        }
        StringBuilder text = new StringBuilder("Java code left " + Leak.size(total)
                + " of native memory; the limit is " + Leak.size(limit) + ".\n");
        leaks.stream().limit(SITES_SHOWN)
                .filter(leak -> leak.bytes * SMALLEST_SHOWN >= leaks.get(0).bytes)
                .forEach(leak -> text.append('\n').append(leak));
        return Optional.of(text + "\nThe recording is " + file);
    }

    /** Direct buffers cannot be closed, so they get the collection that frees them. */
    private void awaitCleaners() throws InterruptedException {
        Thread.sleep(2);
        long before = Long.MAX_VALUE;
        long now = recording.liveBytes();
        for (int round = 0; round < MOST_COLLECTIONS && now < before; round++) {
            System.gc();
            Thread.sleep(CLEANER_MILLIS);
            before = round == 0 ? before : now;
            now = recording.liveBytes();
        }
    }

    private static long bytesIn(String size) {
        Matcher match = SIZE.matcher(size.trim());
        if (!match.matches()) {
            throw new RecorderException("'" + size + "' is no size; write one like 4096 or 128k");
        }
        String unit = match.group(2) == null ? " " : match.group(2).toLowerCase(Locale.ROOT);
        return Math.round(Double.parseDouble(match.group(1)) * (1L << 10 * " kmgt".indexOf(unit)));
    }
}
