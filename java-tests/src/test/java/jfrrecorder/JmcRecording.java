package jfrrecorder;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.IParserStats;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;
import org.openjdk.jmc.flightrecorder.parser.IEventSink;
import org.openjdk.jmc.flightrecorder.parser.IEventSinkFactory;
import org.openjdk.jmc.flightrecorder.parser.IParserExtension;
import org.openjdk.jmc.flightrecorder.parser.ParserExtensionRegistry;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/** A file as JDK Mission Control loads it. */
final class JmcRecording {
    static final String MALLOC = "profiler.Malloc";
    static final String FREE = "profiler.Free";

    final Path file;
    final IItemCollection items;
    private final Map<String, List<String>> categories = new ConcurrentHashMap<>();

    JmcRecording(Path file) throws Exception {
        this.file = file;
        var extensions = new ArrayList<>(ParserExtensionRegistry.getParserExtensions());
        extensions.add(new CategoryListener());
        items = JfrLoaderToolkit.loadEvents(List.of(file.toFile()), extensions);
    }

    /** The events of these types, oldest first. */
    List<Event> events(String... types) {
        List<Event> events = new ArrayList<>();
        for (IItemIterable ofOneType : items.apply(ItemFilters.type(types))) {
            ofOneType.forEach(item -> events.add(new Event(ofOneType.getType(), item)));
        }
        events.sort(Comparator.comparing(event -> event.quantity("startTime")));
        return events;
    }

    /** The Malloc events of the program's direct buffers. */
    List<Event> buffers() {
        return events(MALLOC).stream().filter(Event::isDirectBuffer).toList();
    }

    List<String> category(String type) {
        return categories.get(type);
    }

    int chunks() {
        return ((IParserStats) items).getChunkCount();
    }

    /** JMC's types do not carry their category, but its parser tells extensions. */
    private final class CategoryListener implements IParserExtension {
        @Override
        public IEventSinkFactory getEventSinkFactory(IEventSinkFactory next) {
            return new IEventSinkFactory() {
                @Override
                public IEventSink create(
                        String type, String label, String[] category, String description,
                        List<ValueField> fields) {
                    categories.put(type, category == null ? List.of() : List.of(category));
                    return next.create(type, label, category, description, fields);
                }

                @Override
                public void flush() {
                    next.flush();
                }
            };
        }
    }
}
