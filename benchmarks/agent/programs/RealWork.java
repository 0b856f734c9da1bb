// Repeats one operation of a real library: RealWork rocksdb|zstd|gzip|javac|kafka.
// "run UNTIMED_MILLIS MILLIS" answers "done OPERATIONS NANOS".
// "tail" answers "done NANOS": the 99.9th percentile of the latencies since the last "tail".
// "thread" answers "done ID", of the thread that does the work.
import com.github.luben.zstd.Zstd;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.zip.GZIPInputStream;
import java.util.zip.GZIPOutputStream;
import javax.tools.ToolProvider;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.Stores;
import org.rocksdb.Options;
import org.rocksdb.RocksDB;

public class RealWork {
    private static final Random RANDOM = new Random(1);
    private static final long[] LATENCIES = new long[1 << 22];
    private static int latencyCount;

    interface Operation {
        void run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        Operation operation = switch (args[0]) {
            case "rocksdb" -> rocksDb();
            case "zstd" -> zstd();
            case "gzip" -> gzip();
            case "javac" -> javac();
            case "kafka" -> Kafka.counting();
            default -> throw new IllegalArgumentException(args[0]);
        };
        System.out.println("ready");
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        for (String line; (line = input.readLine()) != null; ) {
            String[] words = line.split(" ");
            Object answer = switch (words[0]) {
                case "run" -> run(operation, words);
                case "tail" -> tail();
                case "thread" -> Files.readSymbolicLink(Path.of("/proc/thread-self")).getFileName();
                default -> throw new IllegalArgumentException(line);
            };
            System.out.println("done " + answer);
        }
    }

    /** The untimed start refills the processor's caches, which another program has just used. */
    private static String run(Operation operation, String[] words) throws Exception {
        int first = latencyCount;
        repeat(operation, Long.parseLong(words[1]));
        latencyCount = first;
        long nanos = repeat(operation, Long.parseLong(words[2]));
        return (latencyCount - first) + " " + nanos;
    }

    private static long repeat(Operation operation, long millis) throws Exception {
        long started = System.nanoTime();
        long now = started;
        while (now - started < millis * 1_000_000 && latencyCount < LATENCIES.length) {
            long before = now;
            operation.run();
            now = System.nanoTime();
            LATENCIES[latencyCount++] = now - before;
        }
        return now - started;
    }

    private static long tail() {
        Arrays.sort(LATENCIES, 0, latencyCount);
        long slow = LATENCIES[(int) (latencyCount * 0.999)];
        latencyCount = 0;
        return slow;
    }

    /** A write and a read. A small write buffer keeps flushes in every round, not in a few. */
    private static Operation rocksDb() throws Exception {
        RocksDB.loadLibrary();
        Options options = new Options().setCreateIfMissing(true).setWriteBufferSize(1 << 20);
        RocksDB database = RocksDB.open(options, "rocksdb");
        byte[] value = text(200);
        return () -> {
            database.put(("key" + RANDOM.nextInt(20_000)).getBytes(), value);
            database.get(("key" + RANDOM.nextInt(20_000)).getBytes());
        };
    }

    /** A round trip of 16 KiB, each with new native contexts. */
    private static Operation zstd() {
        byte[] plain = text(16 << 10);
        return () -> Zstd.decompress(Zstd.compress(plain), plain.length);
    }

    /** A round trip of 4 KiB, each through new streams. */
    private static Operation gzip() {
        byte[] plain = text(4 << 10);
        return () -> {
            ByteArrayOutputStream packed = new ByteArrayOutputStream();
            try (GZIPOutputStream out = new GZIPOutputStream(packed)) {
                out.write(plain);
            }
            try (var in = new GZIPInputStream(new ByteArrayInputStream(packed.toByteArray()))) {
                in.readAllBytes();
            }
        };
    }

    /** Compiles five generated classes, from files to files. */
    private static Operation javac() throws Exception {
        List<String> arguments = new ArrayList<>(List.of("-proc:none", "-cp", ".", "-d", "out"));
        for (int i = 0; i < 5; i++) {
            StringBuilder source = new StringBuilder("import java.util.*; class Unit" + i + " {\n");
            for (int j = 0; j < 10; j++) {
                source.append("long sum" + j + "(Map<String, List<Integer>> map) { long sum = 0;")
                        .append("for (var entry : map.entrySet()) sum += entry.getValue().stream()")
                        .append(".filter(n -> n > " + j + ").count(); return sum; }\n");
            }
            arguments.add(Files.writeString(Path.of("Unit" + i + ".java"), source + "}").toString());
        }
        String[] words = arguments.toArray(new String[0]);
        return () -> {
            if (ToolProvider.getSystemJavaCompiler().run(null, null, null, words) != 0) {
                throw new IllegalStateException("javac failed");
            }
        };
    }

    /** Counts one record by its key, in a store that RocksDB keeps. */
    private static final class Kafka {
        static Operation counting() {
            var text = Serdes.String();
            StreamsBuilder builder = new StreamsBuilder();
            builder.stream("orders", Consumed.with(text, text))
                    .groupByKey()
                    .count(Materialized.<String, Long>as(Stores.persistentKeyValueStore("counts"))
                            .withLoggingDisabled());
            Properties settings = new Properties();
            settings.put(StreamsConfig.STATE_DIR_CONFIG, "state");
            var orders = new TopologyTestDriver(builder.build(), settings)
                    .createInputTopic("orders", text.serializer(), text.serializer());
            return () -> orders.pipeInput("key" + RANDOM.nextInt(20_000), "shipped");
        }
    }

    private static byte[] text(int size) {
        StringBuilder text = new StringBuilder();
        while (text.length() < size) {
            text.append("{\"order\":" + RANDOM.nextInt(100_000) + ",\"state\":\"shipped\"}\n");
        }
        return Arrays.copyOf(text.toString().getBytes(), size);
    }
}
