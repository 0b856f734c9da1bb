#include "base/sandbox.h"

#include <errno.h>
#include <sys/prctl.h>

// Asked each time, since a program may install a filter while it is being recorded.
bool sandbox_has_filter(void) {
    int saved_errno = errno;
    int mode = prctl(PR_GET_SECCOMP, 0, 0, 0, 0);
    bool kernel_lacks_filters = mode < 0 && errno == EINVAL;
    errno = saved_errno;
    return mode != 0 && !kernel_lacks_filters;
}
