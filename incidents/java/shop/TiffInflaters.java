package shop;

import java.awt.image.BufferedImage;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import javax.imageio.IIOImage;
import javax.imageio.ImageIO;
import javax.imageio.ImageWriteParam;
import javax.imageio.ImageWriter;
import javax.imageio.stream.ImageOutputStream;

/** The faulty release of the TIFF reader leaves an Inflater to the collector for each strip. */
public final class TiffInflaters {
    public static void main(String[] arguments) throws IOException {
        ImageIO.setUseCache(false);
        byte[] scan = deflatedScan();
        Service.serve(25, number -> ImageIO.read(new ByteArrayInputStream(scan))); // the place
    }

    private static byte[] deflatedScan() throws IOException {
        BufferedImage page = new BufferedImage(64, 64, BufferedImage.TYPE_BYTE_GRAY);
        ImageWriter writer = ImageIO.getImageWritersByFormatName("tiff").next();
        ImageWriteParam deflated = writer.getDefaultWriteParam();
        deflated.setCompressionMode(ImageWriteParam.MODE_EXPLICIT);
        deflated.setCompressionType("Deflate");
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ImageOutputStream output = ImageIO.createImageOutputStream(bytes)) {
            writer.setOutput(output);
            writer.write(null, new IIOImage(page, null, null), deflated);
        }
        return bytes.toByteArray();
    }
}
