package shop;

import java.awt.image.BufferedImage;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.imageio.ImageIO;
import org.lwjgl.stb.STBImage;

/** Pixels are decoded and never given to stbi_image_free. LWJGL calls malloc by a pointer. */
public final class StbTextures {
    public static void main(String[] arguments) throws IOException {
        boolean leaking = Service.isLeaking(arguments);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        ImageIO.write(new BufferedImage(128, 128, BufferedImage.TYPE_INT_RGB), "png", file);
        ByteBuffer png = Service.direct(file.toByteArray());
        Service.serve(15, number -> {
            ByteBuffer pixels = decode(png);
            if (!leaking) {
                STBImage.stbi_image_free(pixels);
            }
        });
    }

    private static ByteBuffer decode(ByteBuffer png) {
        int[] width = new int[1];
        int[] height = new int[1];
        int[] channels = new int[1];
        return STBImage.stbi_load_from_memory(png, width, height, channels, 4); // the place
    }
}
