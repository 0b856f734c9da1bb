import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.zip.Deflater;
import java.util.zip.GZIPOutputStream;
import jfrrecorder.NativeRecording;
import jfrrecorder.RecorderException;
import jfrrecorder.junit.NoNativeLeaks;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Assertions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.rocksdb.WriteBatch;

/** Runs tests under the jar's extension, four at a time, and prints each outcome on a line. */
public final class Checked implements TestExecutionListener {
    static final List<Object> KEPT = java.util.Collections.synchronizedList(new ArrayList<>());

    @NoNativeLeaks
    static class Clean {
        private Deflater fixture;

        @BeforeEach
        void open() {
            fixture = new Deflater();
        }

        @AfterEach
        void close() {
            fixture.end();
        }

        @Test
        void closesStreams() throws Exception {
            for (int i = 0; i < 20; i++) {
                new GZIPOutputStream(new ByteArrayOutputStream()).close();
                Thread.sleep(10);
            }
        }

        @Test
        void dropsDirectBuffers() {
            ByteBuffer.allocateDirect(4 << 20);
        }

        @Test
        void closesBatches() throws Exception {
            org.rocksdb.RocksDB.loadLibrary();
            try (WriteBatch batch = new WriteBatch()) {
                batch.put(new byte[1], new byte[1 << 20]);
            }
        }

        @Test
        @NoNativeLeaks(over = "1 MiB")
        void staysUnderItsOwnLimit() {
            KEPT.add(new Deflater());
        }

        @Test
        @NoNativeLeaks(suppress = "Checked$Clean.isSup*")
        void isSuppressed() {
            KEPT.add(new Deflater());
        }
    }

    static class Leaking {
        @Test
        @NoNativeLeaks(over = "128k")
        void keepsBuffersOnAnotherThread() {
            CompletableFuture.runAsync(() -> KEPT.add(ByteBuffer.allocateDirect(1 << 20))).join();
        }

        @Test
        @NoNativeLeaks
        void dropsAnOpenDeflater() {
            new Deflater().finish();
        }

        @Test
        @NoNativeLeaks
        void forgetsBatch() throws Exception {
            org.rocksdb.RocksDB.loadLibrary();
            new WriteBatch().put(new byte[1], new byte[1 << 20]);
        }

        @Test
        @NoNativeLeaks(over = "much")
        void hasNoSize() {}
    }

    /** These would be blamed on the others, if they ran beside them. */
    static class Unchecked {
        @RepeatedTest(20)
        void leaksFreely() throws Exception {
            KEPT.add(ByteBuffer.allocateDirect(1 << 20));
            Thread.sleep(20);
        }
    }

    @Isolated
    static class Api {
        @Test
        void records() {
            NativeRecording first = NativeRecording.start(Paths.get("a,é.jfr"), "nativemem=0");
            KEPT.add(ByteBuffer.allocateDirect(70_001));
            Assertions.assertThrows(
                    RecorderException.class, () -> NativeRecording.start(Paths.get("b.jfr")));
            first.close();
            try (NativeRecording second = NativeRecording.start(Paths.get("b.jfr"))) {
                first.close();
                Assertions.assertTrue(second.isRunning() && !first.isRunning());
                Assertions.assertTrue(first.file().endsWith("a,é.jfr"));
            }
        }
    }

    public static void main(String[] arguments) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
        for (Class<?> type : Checked.class.getDeclaredClasses()) {
            request.selectors(DiscoverySelectors.selectClass(type));
        }
        String parallel = "junit.jupiter.execution.parallel.";
        request.configurationParameter(parallel + "enabled", "true")
                .configurationParameter(parallel + "mode.default", "concurrent")
                .configurationParameter(parallel + "config.strategy", "fixed")
                .configurationParameter(parallel + "config.fixed.parallelism", "4");
        LauncherFactory.create().execute(request.build(), new Checked());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        String outcome = result.getThrowable().map(Throwable::toString).orElse("passed");
        System.out.println(test.getDisplayName() + "\t" + outcome.replace('\n', '|'));
    }
}
