#include "control/socket.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "hotspot/hotspot.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    BACKLOG = 16,
    NAME_ATTEMPTS = 4,
    CLIENT_PATIENCE_SECONDS = 2
};

static struct sockaddr_un address;

static int new_socket(void) {
    return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static bool names_own_socket(void) {
    struct stat status;
    return lstat(address.sun_path, &status) == 0 && S_ISSOCK(status.st_mode) &&
           status.st_uid == geteuid();
}

// 0, or an errno.
static int call_and_hang_up(void) {
    int caller = new_socket();
    bool is_taken =
        caller >= 0 && connect(caller, (struct sockaddr *)&address, sizeof address) == 0;
    int error = is_taken ? 0 : errno;
    if (caller >= 0) {
        file_close(caller);
    }
    return error;
}

static void remove_if_stale(void) {
    if (names_own_socket() && call_and_hang_up() == ECONNREFUSED) {
        unlink(address.sun_path);
    }
}

// The first name is the same after an exec, which lets the new program remove the old one's file.
// The others cannot be guessed, and so cannot be taken beforehand by another user.
static bool bind_to_a_free_name(int number, const char *folder) {
    uint64_t suffix = hash_mix(0, (uint64_t)clock_process_start());
    for (int attempt = 0; attempt < NAME_ATTEMPTS; attempt++, suffix = random_seed()) {
        address = (struct sockaddr_un){.sun_family = AF_UNIX};
        if (snprintf(address.sun_path, sizeof address.sun_path, "%s/.jfr-recorder-%d-%08x", folder,
                     getpid(), (unsigned)suffix) >= (int)sizeof address.sun_path) {
            errno = ENAMETOOLONG;
            return false;
        }
        remove_if_stale();
        if (bind(number, (struct sockaddr *)&address, sizeof address) == 0) {
            return true;
        }
    }
    return false;
}

// A JVM is given a temporary folder of its own where /tmp cannot be written.
static bool bind_somewhere(int number) {
    if (bind_to_a_free_name(number, "/tmp")) {
        return true;
    }
    int error = errno;
    const char *folder = vm_temporary_folder();
    errno = error;
    return folder && bind_to_a_free_name(number, folder);
}

bool socket_open(void) {
    if (descriptor_number(DESCRIPTOR_LISTENER) >= 0 && names_own_socket()) {
        return true;
    }
    socket_close();
    if (!descriptor_adopt(DESCRIPTOR_LISTENER, new_socket())) {
        return false;
    }
    int listener = descriptor_number(DESCRIPTOR_LISTENER);
    // On Linux the file that bind creates takes the socket's mode.
    if (fchmod(listener, S_IRUSR | S_IWUSR) != 0 || !bind_somewhere(listener)) {
        descriptor_close(DESCRIPTOR_LISTENER);
        return false;
    }
    return listen(listener, BACKLOG) == 0;
}

void socket_close(void) {
    if (descriptor_was_opened(DESCRIPTOR_LISTENER)) {
        unlink(address.sun_path);
    }
    descriptor_close(DESCRIPTOR_LISTENER);
}

void socket_knock(void) {
    if (descriptor_was_opened(DESCRIPTOR_LISTENER)) {
        call_and_hang_up();
    }
}

bool socket_accept(void) {
    int listener = descriptor_number(DESCRIPTOR_LISTENER);
    if (!descriptor_adopt(DESCRIPTOR_CLIENT, accept4(listener, NULL, NULL, SOCK_CLOEXEC))) {
        return false;
    }
    int client = descriptor_number(DESCRIPTOR_CLIENT);
    struct ucred peer;
    socklen_t size = sizeof peer;
    struct timeval patience = {CLIENT_PATIENCE_SECONDS, 0};
    if (getsockopt(client, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        (peer.uid != 0 && peer.uid != geteuid()) ||
        setsockopt(client, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) != 0) {
        socket_answer_and_close(DESCRIPTOR_CLIENT,
                                "{\"ok\": false, \"error\": \"only the process's owner or root may "
                                "control its recording\"}\n");
        return false;
    }
    return true;
}

static void take_descriptors(struct msghdr *message, int *fd) {
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (header == NULL || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS) {
        return;
    }
    for (size_t at = 0; CMSG_LEN(at + sizeof(int)) <= header->cmsg_len; at += sizeof(int)) {
        if (*fd >= 0) {
            file_close(*fd);
        }
        memcpy(fd, CMSG_DATA(header) + at, sizeof(int));
    }
}

bool socket_receive(char *request, size_t size, int *fd) {
    *fd = -1;
    for (size_t length = 0; length < size;) {
        _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
        struct iovec part = {request + length, size - length};
        struct msghdr message = {.msg_iov = &part,
                                 .msg_iovlen = 1,
                                 .msg_control = control,
                                 .msg_controllen = sizeof control};
        ssize_t count = recvmsg(descriptor_number(DESCRIPTOR_CLIENT), &message, MSG_CMSG_CLOEXEC);
        if (count < 0 && errno == EINTR) {
            continue; // A call with a timeout fails thus when the process is stopped and continued.
        }
        if (count <= 0) {
            return false;
        }
        take_descriptors(&message, fd);
        // The file did not arrive, as when the process is out of descriptors.
        if ((message.msg_flags & MSG_CTRUNC) != 0) {
            return false;
        }
        char *end = memchr(request + length, '\n', (size_t)count);
        if (end != NULL) {
            *end = '\0';
            return true;
        }
        length += (size_t)count;
    }
    return false;
}

void socket_answer_and_close(enum descriptor client, const char *reply) {
    int number = descriptor_number(client);
    if (number >= 0) {
        send(number, reply, strlen(reply), MSG_NOSIGNAL | MSG_DONTWAIT);
    }
    descriptor_close(client);
}
