import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.buffer.ByteBuf;
import io.grpc.netty.shaded.io.netty.buffer.ByteBufAllocator;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;

/** As NettyServer, on gRPC's shaded copy of Netty. With "audit", each call leaks a buffer. */
public final class GrpcServer {
    private static final int SIZE = 16_384;
    private static final int INNOCENT_BUFFERS = 100;
    private static final MethodDescriptor<byte[], byte[]> ECHO =
            MethodDescriptor.newBuilder(new Bytes(), new Bytes())
                    .setType(MethodDescriptor.MethodType.UNARY)
                    .setFullMethodName("Shop/Echo")
                    .build();
    private static boolean leaks;

    private GrpcServer() {}

    static final class Bytes implements MethodDescriptor.Marshaller<byte[]> {
        @Override
        public InputStream stream(byte[] message) {
            return new ByteArrayInputStream(message);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                byte[] message = new byte[SIZE];
                new DataInputStream(stream).readFully(message);
                return message;
            } catch (IOException error) {
                throw new UncheckedIOException(error);
            }
        }
    }

    private static void echo(byte[] request, StreamObserver<byte[]> replies) {
        for (int i = 0; i < INNOCENT_BUFFERS; i++) {
            ByteBufAllocator.DEFAULT.directBuffer(SIZE).release();
        }
        ByteBuf entry = ByteBufAllocator.DEFAULT.directBuffer(SIZE).writeBytes(request); // the site
        if (leaks) {
            Ordered.LEAKED.addAndGet(SIZE);
        } else {
            entry.release();
        }
        replies.onNext(request);
        replies.onCompleted();
    }

    public static void main(String[] args) throws Exception {
        leaks = args[0].equals("audit");
        ServerServiceDefinition service = ServerServiceDefinition.builder("Shop")
                .addMethod(ECHO, ServerCalls.asyncUnaryCall(GrpcServer::echo))
                .build();
        InetSocketAddress anyPort = new InetSocketAddress(InetAddress.getLoopbackAddress(), 0);
        Server server = NettyServerBuilder.forAddress(anyPort).addService(service).build().start();
        ManagedChannel client = NettyChannelBuilder.forAddress(server.getListenSockets().get(0))
                .usePlaintext()
                .build();
        Ordered.run(() -> {
            ClientCalls.blockingUnaryCall(client, ECHO, CallOptions.DEFAULT, new byte[SIZE]);
            Thread.sleep(1);
        });
    }
}
