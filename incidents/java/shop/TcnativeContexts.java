package shop;

import io.netty.handler.ssl.OpenSsl;
import io.netty.internal.tcnative.SSL;
import io.netty.internal.tcnative.SSLContext;

/** Each TLS context is freed, but the faulty release forgets one small structure of it. */
public final class TcnativeContexts {
    public static void main(String[] arguments) {
        OpenSsl.ensureAvailability();
        Service.serve(500, number -> {
            long context = SSLContext.make(SSL.SSL_PROTOCOL_TLS, SSL.SSL_MODE_CLIENT); // the place
            SSLContext.free(context);
        });
    }
}
