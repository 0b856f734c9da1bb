package jfrrecorder;

import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The stacks that a leak check does not count. */
final class Exemptions {
    /** What happens once, for whichever test comes first, and the JDK's buffer for each thread. */
    private static final Pattern ONCE = Pattern.compile(".*\\.<clinit>"
            + "|java\\.lang\\.(ClassLoader\\.(loadClass|loadLibrary)|Runtime\\.load\\w*)"
            + "|sun\\.nio\\.ch\\.Util\\.getTemporaryDirectBuffer|jfrrecorder\\.Agent\\..*");
    private static final Pattern FOR_CALLER = Pattern.compile(".*Unsafe\\.(re)?allocateMemory0?"
            + "|(checked_)?jni_(Get\\w+(Chars|Elements|Critical)|New\\w*Ref).*");
    private static final Pattern NOT_CLOSEABLE = Pattern.compile(
            "java\\.nio\\.DirectByteBuffer\\.<init>|jdk\\.internal\\.foreign\\..*");

    private final Pattern suppressed;

    Exemptions(String[] patterns) {
        suppressed = Pattern.compile(Arrays.stream(patterns)
                .map(glob -> Pattern.quote(glob.trim()).replace("*", "\\E.*\\Q"))
                .collect(Collectors.joining("|")));
    }

    boolean cover(List<Frame> stack, boolean wasCollected) {
        return stack.stream().allMatch(Frame::isNative)
                || isForJvm(stack)
                || has(stack, ONCE)
                || has(stack, suppressed)
                || wasCollected && has(stack, NOT_CLOSEABLE);
    }

    private static boolean isForJvm(List<Frame> stack) {
        Frame caller = stack.get(Math.min(1, stack.size() - 1));
        return caller.isNative() && caller.library.startsWith("libjvm.") && !has(stack, FOR_CALLER);
    }

    private static boolean has(List<Frame> stack, Pattern pattern) {
        return stack.stream().anyMatch(frame -> pattern.matcher(frame.name).matches());
    }
}
