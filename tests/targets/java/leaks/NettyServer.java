import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.http.FullHttpRequest;
import io.netty.handler.codec.http.HttpObjectAggregator;
import io.netty.handler.codec.http.HttpRequestDecoder;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * An HTTP server and its client. With "audit" a handler leaks a buffer of its own, and with "reply"
 * one leaks the request. Another allocates and releases a hundred times as much.
 */
@SuppressWarnings("deprecation") // The event loop group that both 4.1 and 4.2 have.
public final class NettyServer {
    private static final int SIZE = 16_384;
    private static final int INNOCENT_BUFFERS = 100;
    private static String fault;

    private NettyServer() {}

    static final class ImageHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object request) {
            for (int i = 0; i < INNOCENT_BUFFERS; i++) {
                context.alloc().directBuffer(SIZE).release();
            }
            context.fireChannelRead(request);
        }
    }

    static final class AuditHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object request) {
            ByteBuf entry = context.alloc().directBuffer(SIZE).writeZero(SIZE); // the site
            if (fault.equals("audit")) {
                Ordered.LEAKED.addAndGet(SIZE);
            } else {
                entry.release();
            }
            context.fireChannelRead(request);
        }
    }

    static final class ReplyHandler extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object request) {
            if (!fault.equals("reply")) {
                ((FullHttpRequest) request).release();
            }
            context.writeAndFlush(Unpooled.wrappedBuffer(new byte[1]));
        }
    }

    private static InetSocketAddress serve() throws InterruptedException {
        ServerBootstrap server = new ServerBootstrap().group(new NioEventLoopGroup(1));
        server.channel(NioServerSocketChannel.class);
        server.childHandler(new ChannelInitializer<Channel>() {
            @Override
            protected void initChannel(Channel channel) {
                channel.pipeline().addLast(new HttpRequestDecoder());
                channel.pipeline().addLast(new HttpObjectAggregator(SIZE));
                channel.pipeline().addLast(new ImageHandler(), new AuditHandler());
                channel.pipeline().addLast(new ReplyHandler());
            }
        });
        Channel listener = server.bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        return (InetSocketAddress) listener.localAddress();
    }

    public static void main(String[] args) throws Exception {
        fault = args[0];
        String body = new String(new char[SIZE]);
        String request = "POST / HTTP/1.1\r\nContent-Length: " + SIZE + "\r\n\r\n" + body;
        try (Socket client = new Socket()) {
            client.connect(serve());
            client.setTcpNoDelay(true);
            Ordered.run(() -> {
                client.getOutputStream().write(request.getBytes(StandardCharsets.US_ASCII));
                if (client.getInputStream().read() != 0) {
                    throw new IllegalStateException("no reply");
                }
                Thread.sleep(1);
            });
        }
    }
}
