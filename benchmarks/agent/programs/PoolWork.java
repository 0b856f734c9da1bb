import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;

/**
 * For each line of input, works for that many milliseconds, and answers with the operations and the
 * nanoseconds. The argument is "loop", which only allocates and releases, or "echo".
 */
@SuppressWarnings("deprecation") // The event loop group that both 4.1 and 4.2 have.
public final class PoolWork {
    private static final int SIZE = 1024;
    private static final int PAIRS = 10_000;
    private static final int ROUND_TRIPS = 20;

    private PoolWork() {}

    @ChannelHandler.Sharable
    static final class Echo extends ChannelInboundHandlerAdapter {
        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            context.writeAndFlush(message);
        }
    }

    private static int allocateAndRelease() {
        for (int i = 0; i < PAIRS; i++) {
            ByteBufAllocator.DEFAULT.directBuffer(SIZE).release();
        }
        return PAIRS;
    }

    private static Callable<Integer> echoing(EventLoopGroup group) throws Exception {
        ServerBootstrap server = new ServerBootstrap().group(group).childHandler(new Echo());
        server.channel(NioServerSocketChannel.class);
        Channel listener = server.bind(InetAddress.getLoopbackAddress(), 0).sync().channel();
        SocketChannel client = SocketChannel.open(listener.localAddress());
        ByteBuffer message = ByteBuffer.allocateDirect(SIZE);
        return () -> {
            for (int i = 0; i < ROUND_TRIPS; i++) {
                client.write(message.clear());
                for (message.clear(); message.hasRemaining(); ) {
                    client.read(message);
                }
            }
            return ROUND_TRIPS;
        };
    }

    private static String timed(Callable<Integer> work, long millis) throws Exception {
        long start = System.nanoTime();
        long count = 0;
        while (System.nanoTime() - start < TimeUnit.MILLISECONDS.toNanos(millis)) {
            count += work.call();
        }
        return "done " + count + " " + (System.nanoTime() - start);
    }

    public static void main(String[] args) throws Exception {
        EventLoopGroup group = new NioEventLoopGroup(1);
        Callable<Integer> echo = args[0].equals("echo") ? echoing(group) : null;
        BufferedReader input =
                new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        System.out.println("ready");
        for (String line = input.readLine(); line != null; line = input.readLine()) {
            long millis = Long.parseLong(line);
            // Netty's allocators are at their fastest on an event loop.
            Callable<String> loop = () -> timed(PoolWork::allocateAndRelease, millis);
            System.out.println(echo != null ? timed(echo, millis) : group.submit(loop).get());
        }
        Runtime.getRuntime().halt(0);
    }
}
