package shop;

import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.handler.ssl.SslProvider;
import io.netty.util.ReferenceCountUtil;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLException;

/** Engines are dropped in mid-handshake. Their context keeps them, so no finalizer runs. */
public final class NettySslEngines {
    public static void main(String[] arguments) throws SSLException {
        boolean leaking = Service.isLeaking(arguments);
        SslContext tls = SslContextBuilder.forClient().sslProvider(SslProvider.OPENSSL).build();
        ByteBuffer nothing = ByteBuffer.allocateDirect(0);
        ByteBuffer hello = ByteBuffer.allocateDirect(20_000);
        Service.serve(30, number -> {
            SSLEngine engine = tls.newEngine(UnpooledByteBufAllocator.DEFAULT); // the place
            engine.wrap(nothing, hello.clear());
            if (!leaking) {
                ReferenceCountUtil.release(engine);
            }
        });
    }
}
