package shop;

import ai.onnxruntime.OnnxTensor;
import ai.onnxruntime.OrtEnvironment;
import ai.onnxruntime.OrtException;
import ai.onnxruntime.OrtSession;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Map;

/** Neither the input of a model nor its result is closed. Results come from a growing arena. */
public final class OnnxTensors {
    public static void main(String[] arguments) throws OrtException {
        boolean leaking = Service.isLeaking(arguments);
        OrtEnvironment runtime = OrtEnvironment.getEnvironment();
        OrtSession.SessionOptions options = new OrtSession.SessionOptions();
        options.setIntraOpNumThreads(1);
        OrtSession model = runtime.createSession(reluModel(), options);
        float[][] picture = new float[100][100];
        Service.serve(15, number -> {
            OnnxTensor input = OnnxTensor.createTensor(runtime, picture); // the place
            OrtSession.Result result = model.run(Map.of("x", input)); // the place
            if (!leaking) {
                result.close();
                input.close();
            }
        });
    }

    /** The model y = Relu(x), as a protocol buffer with the field numbers of onnx.proto. */
    private static byte[] reluModel() {
        byte[] floats = message(2, message(1, number(1, 1)));
        byte[] node = message(1, text(1, "x"), text(2, "y"), text(4, "Relu"));
        byte[] input = message(11, text(1, "x"), floats);
        byte[] output = message(12, text(1, "y"), floats);
        byte[] graph = message(7, node, text(2, "relu"), input, output);
        byte[] formatVersion = number(1, 7);
        byte[] operatorSet = message(8, number(2, 13));
        return joined(formatVersion, graph, operatorSet);
    }

    private static byte[] number(int field, int value) {
        return new byte[] {(byte) (field << 3), (byte) value};
    }

    private static byte[] text(int field, String value) {
        return message(field, value.getBytes(StandardCharsets.UTF_8));
    }

    /** For fewer than 128 bytes. */
    private static byte[] message(int field, byte[]... parts) {
        byte[] body = joined(parts);
        return joined(new byte[] {(byte) (field << 3 | 2), (byte) body.length}, body);
    }

    private static byte[] joined(byte[]... parts) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        for (byte[] part : parts) {
            bytes.writeBytes(part);
        }
        return bytes.toByteArray();
    }
}
