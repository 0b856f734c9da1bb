package shop;

import java.util.stream.IntStream;
import ml.dmlc.xgboost4j.java.DMatrix;

/** Each matrix is disposed of, but the faulty release's JNI code keeps a copy of its arrays. */
public final class XgboostMatrices {
    private static final int FEATURES = 2000;

    public static void main(String[] arguments) {
        long[] rows = {0, FEATURES};
        int[] columns = IntStream.range(0, FEATURES).toArray();
        float[] values = new float[FEATURES];
        DMatrix.SparseType layout = DMatrix.SparseType.CSR;
        Service.serve(30, number -> {
            DMatrix request = new DMatrix(rows, columns, values, layout, FEATURES); // the place
            request.dispose();
        });
    }
}
