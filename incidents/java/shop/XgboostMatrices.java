package shop;

import java.util.stream.IntStream;
import ml.dmlc.xgboost4j.java.DMatrix;
import ml.dmlc.xgboost4j.java.XGBoostError;

/** When it refuses a matrix, the faulty release's JNI code keeps its copies of the arrays. */
public final class XgboostMatrices {
    private static final int FEATURES = 8000;
    private static final long[] ROWS = {0, FEATURES};
    private static final int[] COLUMNS = IntStream.range(0, FEATURES).toArray();

    public static void main(String[] arguments) {
        float[] values = new float[FEATURES];
        Service.serve(20, number -> {
            values[0] = number % 5 == 0 ? Float.POSITIVE_INFINITY : 1;
            isValid(values);
        });
    }

    private static boolean isValid(float[] values) throws XGBoostError {
        try {
            new DMatrix(ROWS, COLUMNS, values, DMatrix.SparseType.CSR, 0).dispose(); // the place
            return true;
        } catch (XGBoostError error) {
            if (!error.getMessage().contains("`inf`")) {
                throw error;
            }
            return false;
        }
    }
}
