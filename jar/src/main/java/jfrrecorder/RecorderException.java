package jfrrecorder;

/** A recording could not start, or could not be written. The message says why. */
public final class RecorderException extends RuntimeException {
    private static final long serialVersionUID = 1;

    RecorderException(String message) {
        super(message);
    }

    RecorderException(String message, Throwable cause) {
        super(message, cause);
    }
}
