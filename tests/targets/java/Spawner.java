import java.io.IOException;

/** Starts a child process for each line of input. */
public final class Spawner {
    private Spawner() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        System.out.println("waiting");
        while (System.in.read() >= 0) {
            new ProcessBuilder("true").start().waitFor();
            System.out.println("done");
        }
    }
}
