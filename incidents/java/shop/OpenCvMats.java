package shop;

import org.bytedeco.javacpp.PointerScope;
import org.bytedeco.opencv.global.opencv_core;
import org.bytedeco.opencv.opencv_core.Mat;
import org.bytedeco.opencv.opencv_core.Scalar;

/** The matrices of a comparison are left to the collector, unless a PointerScope frees them. */
public final class OpenCvMats {
    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        Mat original = new Mat(120, 160, opencv_core.CV_8UC3, Scalar.GRAY);
        Mat copy = new Mat(120, 160, opencv_core.CV_8UC3, Scalar.WHITE);
        Service.serve(20, number -> {
            if (leaking) {
                distance(original, copy);
            } else {
                try (PointerScope scope = new PointerScope()) {
                    distance(original, copy);
                }
            }
        });
    }

    private static double distance(Mat original, Mat copy) {
        Mat difference = new Mat(); // the place
        opencv_core.absdiff(original, copy, difference); // the place
        return opencv_core.norm(difference);
    }
}
