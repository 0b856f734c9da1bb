import java.util.Scanner;
import org.apache.catalina.Context;
import org.apache.catalina.startup.Tomcat;

/** Deploys a war in Tomcat. Runs the named class of that war once for each line of input. */
public final class WarServer {
    private WarServer() {}

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setAddDefaultWebXmlToWebapp(false);
        Context context = tomcat.addWebapp("", args[0]);
        tomcat.start();
        Class<?> type = context.getLoader().getClassLoader().loadClass(args[1]);
        Runnable job = (Runnable) type.getConstructor().newInstance();
        System.out.println("ready");
        for (Scanner input = new Scanner(System.in); input.hasNextLine(); input.nextLine()) {
            job.run();
            System.out.println("done");
        }
    }
}
