package shop;

import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/**
 * A processor leaves a store's iterators open, and they pin RocksDB's memtables. In both modes the
 * block cache is still filling.
 */
public final class KafkaIterators implements Processor<String, String, Void, Void> {
    private static final String STORE = "orders";
    private static final int CUSTOMERS = 100_000;

    private final boolean leaking;
    private KeyValueStore<String, String> orders;

    private KafkaIterators(boolean leaking) {
        this.leaking = leaking;
    }

    public static void main(String[] arguments) {
        Topology topology = new Topology()
            .addSource("source", new StringDeserializer(), new StringDeserializer(), "input")
            .addProcessor("book", () -> new KafkaIterators(Service.isLeaking(arguments)), "source")
            .addStateStore(
                Stores.keyValueStoreBuilder(
                    Stores.persistentKeyValueStore(STORE), Serdes.String(), Serdes.String())
                    .withLoggingDisabled(),
                "book");
        Properties settings = new Properties();
        settings.put(StreamsConfig.STATE_DIR_CONFIG, "state");
        TestInputTopic<String, String> input = new TopologyTestDriver(topology, settings)
            .createInputTopic("input", new StringSerializer(), new StringSerializer());
        Service.serve(20, number -> input.pipeInput(anyCustomer(), Service.words(12_000)));
    }

    private static String anyCustomer() {
        return "customer" + Service.below(CUSTOMERS);
    }

    @Override
    public void init(ProcessorContext<Void, Void> context) {
        orders = context.getStateStore(STORE);
    }

    @Override
    public void process(Record<String, String> order) {
        orders.put(order.key(), order.value());
        try (KeyValueIterator<String, String> others = orders.range(anyCustomer(), null)) {
            others.hasNext();
        }
        if (Service.below(2) == 0) {
            hasOrders(order.key());
        }
    }

    private boolean hasOrders(String customer) {
        KeyValueIterator<String, String> own = orders.range(customer, customer + "~"); // the place
        boolean found = own.hasNext();
        if (!leaking) {
            own.close();
        }
        return found;
    }
}
