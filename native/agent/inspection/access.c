#include "inspection/access.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/socket.h>

#define PERMITTED_FOR (10 * SECOND)

static _Atomic int64_t permitted_until;

void access_permit(void) {
    atomic_store(&permitted_until, clock_monotonic() + PERMITTED_FOR);
}

static bool send_files(int socket, const int files[2]) {
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(2 * sizeof(int))] = {0};
    char byte = 0;
    struct iovec part = {&byte, 1};
    struct msghdr message = {.msg_iov = &part,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(2 * sizeof(int)), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), files, 2 * sizeof(int));
    return sendmsg(socket, &message, MSG_NOSIGNAL | MSG_DONTWAIT) == 1;
}

bool access_send(int socket, struct failure *failure) {
    if (clock_monotonic() >= atomic_exchange(&permitted_until, 0)) {
        return fail(failure, "the process's memory is given only to whoever has just attached");
    }
    int files[2] = {file_open("/proc/self/mem"), -1};
    files[1] = files[0] >= 0 ? file_open("/proc/self/pagemap") : -1;
    bool is_sent = files[1] >= 0 && send_files(socket, files);
    int error = errno;
    for (size_t i = 0; i < 2; i++) {
        if (files[i] >= 0) {
            file_close(files[i]);
        }
    }
    return is_sent || fail(failure,
                           "the process cannot open its own memory (%s), as after a change of "
                           "user; run as root, with the capability SYS_PTRACE",
                           strerror(error));
}
