package shop;

import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;

/** A helper process is started for each report. It waits for the end of its input for ever. */
public final class ChildProcesses {
    private static final List<Process> HELPERS = new ArrayList<>();

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        byte[] report = Service.text(2 << 20);
        ProcessBuilder sort = new ProcessBuilder("sort", "--buffer-size=16M");
        sort.redirectOutput(ProcessBuilder.Redirect.DISCARD);
        Service.serve(0.5, number -> {
            Process helper = sort.start(); // the place
            OutputStream input = helper.getOutputStream();
            input.write(report);
            if (leaking) {
                HELPERS.add(helper);
            } else {
                input.close();
                helper.waitFor();
            }
        });
    }
}
