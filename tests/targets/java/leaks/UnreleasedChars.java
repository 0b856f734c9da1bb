// GetStringUTFChars without its release.
public class UnreleasedChars {
    public static void main(String[] args) throws Exception {
        String text = new String(new char[2000]).replace('\0', 'x');
        Paced.run(step -> {
            for (int i = 0; i < 100; i++) {
                Natives.lengthWithoutRelease(text); // the site
            }
        });
    }
}
