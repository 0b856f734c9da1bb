package net.squeeze;

import java.util.ArrayList;
import java.util.List;
import java.util.Scanner;
import java.util.zip.Deflater;

/** A library that is in no list of known ones. */
public final class Squeezer {
    private static final List<Deflater> OPEN = new ArrayList<>();

    private Squeezer() {}

    public static void open() {
        OPEN.add(new Deflater());
    }

    /** Runs the job once for each line of input. */
    public static void serve(Runnable job) {
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            job.run();
            System.out.println("done");
        }
    }
}
