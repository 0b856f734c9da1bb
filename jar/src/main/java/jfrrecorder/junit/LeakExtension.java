package jfrrecorder.junit;

import java.util.Optional;
import jfrrecorder.LeakCheck;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** What {@link NoNativeLeaks} registers. */
final class LeakExtension implements BeforeEachCallback, AfterEachCallback {
    private static final ExtensionContext.Namespace OURS =
            ExtensionContext.Namespace.create(LeakExtension.class);

    @Override
    public void beforeEach(ExtensionContext context) {
        // On a developer's Mac or Windows the test itself is still worth running.
        if (!System.getProperty("os.name").equals("Linux")) {
            context.publishReportEntry("Native leaks are checked only on Linux.");
            return;
        }
        NoNativeLeaks wanted = nearest(context);
        LeakCheck check = LeakCheck.start(wanted.over(), wanted.suppress(), wanted.options());
        context.getStore(OURS).put(LeakCheck.class, check);
    }

    @Override
    public void afterEach(ExtensionContext context) throws InterruptedException {
        LeakCheck check = context.getStore(OURS).remove(LeakCheck.class, LeakCheck.class);
        Optional<String> complaint = check == null ? Optional.empty() : check.finish();
        // A test that failed or was aborted has had no chance to clean up.
        if (complaint.isPresent() && !context.getExecutionException().isPresent()) {
            throw new AssertionError(complaint.get());
        }
    }

    private static NoNativeLeaks nearest(ExtensionContext context) {
        return AnnotationSupport.findAnnotation(context.getElement(), NoNativeLeaks.class)
                .orElseGet(() -> nearest(context.getParent().orElseThrow(AssertionError::new)));
    }
}
