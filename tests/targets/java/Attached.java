import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Waits to be attached to. "leak N" keeps N direct buffers; any other line is answered "pong". */
public class Attached {
    static final int BLOCK = 70_001;
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    public static void main(String[] arguments) throws Exception {
        BufferedReader input = new BufferedReader(new InputStreamReader(System.in));
        System.out.println("ready");
        for (String line; (line = input.readLine()) != null; ) {
            if (line.startsWith("leak ")) {
                leak(Integer.parseInt(line.substring(5)));
                System.out.println("leaked");
            } else {
                System.out.println("pong");
            }
        }
        System.exit(arguments.length == 0 ? 0 : Integer.parseInt(arguments[0]));
    }

    public static void leak(int count) {
        for (int i = 0; i < count; i++) {
            KEPT.add(ByteBuffer.allocateDirect(BLOCK));
        }
    }
}
