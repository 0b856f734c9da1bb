package shop;

import com.google.gson.Gson;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;

/** A plugin is loaded again and again, and a list of listeners keeps each old copy. */
public final class ClassLoaders {
    private static final URL[] PLUGIN = {
        Gson.class.getProtectionDomain().getCodeSource().getLocation(),
    };
    private static final List<Object> LISTENERS = new ArrayList<>();

    public static void main(String[] arguments) {
        boolean leaking = Service.isLeaking(arguments);
        Service.serve(0.5, number -> {
            if (!leaking) {
                LISTENERS.clear();
            }
            LISTENERS.add(loadPlugin());
            // Unloads the old copies now, as a busy service's own collections would.
            if (number % 3 == 0) {
                System.gc();
            }
        });
    }

    private static Object loadPlugin() throws Exception {
        try (URLClassLoader loader = new URLClassLoader(PLUGIN, null)) { // the place
            Class<?> plugin = loader.loadClass(Gson.class.getName()); // the place
            return plugin.getConstructor().newInstance(); // the place
        }
    }
}
