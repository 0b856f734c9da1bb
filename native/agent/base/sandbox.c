#include "base/sandbox.h"

#include <errno.h>
#include <stddef.h>
#include <sys/prctl.h>

// Asked each time, since a program may install a filter while it is being recorded.
bool sandbox_has_filter(void) {
    int saved_errno = errno;
    int mode = prctl(PR_GET_SECCOMP, 0, 0, 0, 0);
    bool kernel_lacks_filters = mode < 0 && errno == EINVAL;
    errno = saved_errno;
    return mode != 0 && !kernel_lacks_filters;
}

#ifdef __GLIBC__
// glibc 2.34, which brought this function, is younger than that systemd.
extern int wrapper(void) __asm__("close_range") __attribute__((weak, visibility("default")));

bool sandbox_knows_close_range(void) {
    return wrapper != NULL || !sandbox_has_filter();
}
#else
// musl means a container, whose profile answers an unknown call with an error.
bool sandbox_knows_close_range(void) {
    return true;
}
#endif
