package shop;

import java.util.zip.Deflater;

/** Healthy native churn: about 10 MiB a second, in sessions that last a second on average. */
final class Traffic {
    private static final Deflater[] SESSIONS = new Deflater[40];
    private static final byte[] MESSAGE = Service.text(2000);
    private static final byte[] FRAME = new byte[4000];

    private Traffic() {
    }

    static void start() {
        Service.inBackground("traffic", SESSIONS.length, number -> {
            int slot = Service.below(SESSIONS.length);
            if (SESSIONS[slot] != null) {
                SESSIONS[slot].end();
            }
            SESSIONS[slot] = openSession();
        });
    }

    private static Deflater openSession() {
        Deflater session = new Deflater(Deflater.BEST_SPEED);
        session.setInput(MESSAGE);
        session.deflate(FRAME, 0, FRAME.length, Deflater.SYNC_FLUSH);
        return session;
    }
}
