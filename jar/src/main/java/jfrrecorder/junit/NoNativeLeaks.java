package jfrrecorder.junit;

import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.parallel.ResourceAccessMode;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;

/**
 * Fails a test that leaves native memory allocated, and shows the stacks. On a class, it holds for
 * each of its tests. A test's {@code BeforeEach} and {@code AfterEach} methods count with it.
 *
 * <p>Every thread is recorded, so such a test runs alone, also where JUnit runs others in parallel.
 */
@Target({ElementType.METHOD, ElementType.TYPE, ElementType.ANNOTATION_TYPE})
@Retention(RetentionPolicy.RUNTIME)
@Inherited
@ExtendWith(LeakExtension.class)
@ResourceLock(value = Resources.GLOBAL, mode = ResourceAccessMode.READ_WRITE)
public @interface NoNativeLeaks {
    /** The most that a test may leave. */
    String over() default "128k";

    /** Patterns of frames, such as "com.shop.Cache.*", whose stacks do not count. */
    String[] suppress() default {};

    /** Options for the agent, such as "entries". It records every allocation by default. */
    String[] options() default {};
}
