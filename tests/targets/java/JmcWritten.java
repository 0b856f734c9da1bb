// Writes a recording with JDK Mission Control's own writer.
import java.io.File;
import org.openjdk.jmc.flightrecorder.writer.api.Recording;
import org.openjdk.jmc.flightrecorder.writer.api.Recordings;
import org.openjdk.jmc.flightrecorder.writer.api.Type;
import org.openjdk.jmc.flightrecorder.writer.api.Types;

public class JmcWritten {
    public static void main(String[] args) throws Exception {
        try (Recording recording = Recordings.newRecording(new File(args[0]))) {
            Type order = recording.registerEventType("shop.Order", type -> type
                    .addField("item", Types.Builtin.STRING)
                    .addField("count", Types.Builtin.INT)
                    .addField("price", Types.Builtin.DOUBLE));
            for (int i = 0; i < 100; i++) {
                int number = i;
                recording.writeEvent(order.asValue(fields -> fields
                        .putField("startTime", System.nanoTime())
                        .putField("item", "k\u00e4se " + number % 3)
                        .putField("count", -number)
                        .putField("price", number / 4.0)));
            }
        }
    }
}
