package jfrrecorder;

import jdk.jfr.consumer.RecordedFrame;

/** A Java method with its line, or a native function with its library. */
final class Frame {
    final String name;
    final String library;
    private final int line;

    Frame(RecordedFrame frame) {
        String owner = frame.getMethod().getType().getName();
        boolean isNative = frame.getType().equals("Native") || frame.getType().equals("C++");
        name = (isNative ? "" : owner + ".") + frame.getMethod().getName();
        library = isNative ? owner : null;
        line = frame.getLineNumber();
    }

    boolean isNative() {
        return library != null;
    }

    @Override
    public String toString() {
        String place = line > 0 ? ":" + line : "";
        return name + (isNative() && !library.isEmpty() ? " (" + library + ")" : place);
    }
}
