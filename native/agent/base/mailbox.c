#include "base/mailbox.h"

#include "base/descriptor.h"
#include "base/file.h"
#include "base/random.h"

#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

static struct {
    int socket;
    struct sockaddr_un address;
    socklen_t address_size;
    uint64_t password; // Any process can send to the address.
} mailbox;

struct letter {
    uint64_t password;
    size_t count;
    enum descriptor descriptors[DESCRIPTOR_COUNT];
};

struct envelope {
    struct letter letter;
    struct iovec part;
    struct msghdr message;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(DESCRIPTOR_COUNT * sizeof(int))];
};

static void prepare(struct envelope *envelope) {
    memset(envelope, 0, sizeof *envelope);
    envelope->part = (struct iovec){&envelope->letter, sizeof envelope->letter};
    envelope->message = (struct msghdr){.msg_iov = &envelope->part,
                                        .msg_iovlen = 1,
                                        .msg_control = envelope->control,
                                        .msg_controllen = sizeof envelope->control};
}

static int new_socket(void) {
    return file_move_up(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0),
                        FILE_LOWEST_NUMBER);
}

void mailbox_open(void) {
    mailbox.socket = descriptors_are_isolated() ? new_socket() : -1;
    mailbox.password = random_seed();
    mailbox.address = (struct sockaddr_un){.sun_family = AF_UNIX};
    mailbox.address_size = sizeof mailbox.address;
    // Given no name, the kernel chooses one that is in no folder.
    struct sockaddr *address = (struct sockaddr *)&mailbox.address;
    if (mailbox.socket < 0 || bind(mailbox.socket, address, sizeof(sa_family_t)) != 0 ||
        getsockname(mailbox.socket, address, &mailbox.address_size) != 0) {
        mailbox.address_size = 0;
    }
}

void mailbox_send(void) {
    struct envelope envelope;
    prepare(&envelope);
    struct letter *letter = &envelope.letter;
    int numbers[DESCRIPTOR_COUNT];
    for (enum descriptor each = 0; each < DESCRIPTOR_COUNT; each++) {
        numbers[letter->count] = descriptor_number(each);
        letter->descriptors[letter->count] = each;
        letter->count += numbers[letter->count] >= 0;
    }
    letter->password = mailbox.password;
    size_t size = letter->count * sizeof(int);
    struct cmsghdr *header = CMSG_FIRSTHDR(&envelope.message);
    *header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(size), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(CMSG_DATA(header), numbers, size);
    envelope.message.msg_controllen = CMSG_SPACE(size);
    envelope.message.msg_name = &mailbox.address;
    envelope.message.msg_namelen = mailbox.address_size;
    int sender = size > 0 && mailbox.address_size > 0 ? new_socket() : -1;
    if (sender >= 0) {
        sendmsg(sender, &envelope.message, MSG_NOSIGNAL);
        file_close(sender);
    }
}

static void unpack(struct envelope *envelope) {
    struct cmsghdr *header = CMSG_FIRSTHDR(&envelope->message);
    bool has_files = header && header->cmsg_level == SOL_SOCKET && header->cmsg_type == SCM_RIGHTS;
    for (size_t i = 0; has_files && CMSG_LEN((i + 1) * sizeof(int)) <= header->cmsg_len; i++) {
        int number;
        memcpy(&number, CMSG_DATA(header) + i * sizeof number, sizeof number);
        if (envelope->letter.password != mailbox.password ||
            !descriptor_adopt(envelope->letter.descriptors[i], number)) {
            file_close(number);
        }
    }
}

void mailbox_collect(void) {
    enum {
        MOST_LETTERS = 1024
    };
    struct envelope envelope;
    for (int i = 0; mailbox.socket >= 0 && i < MOST_LETTERS; i++) {
        prepare(&envelope);
        if (recvmsg(mailbox.socket, &envelope.message, MSG_CMSG_CLOEXEC) < 0) {
            break;
        }
        unpack(&envelope);
    }
    if (mailbox.socket >= 0) {
        file_close(mailbox.socket);
    }
}
