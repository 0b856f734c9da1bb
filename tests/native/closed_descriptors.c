// A program closes every descriptor and opens its own, while the agent is reading a file.
#include "base/file.h"

#include <assert.h>
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

enum {
    OWN_FILES = 32
};

int main(void) {
    int agents = file_open("/proc/self/maps");
    assert(agents >= 0);
    for (int fd = 3; fd <= agents; fd++) {
        close(fd);
    }
    int own[OWN_FILES];
    for (int i = 0; i < OWN_FILES; i++) {
        own[i] = open("/proc/self/exe", O_RDONLY);
    }
    char byte;
    assert(file_read(agents, &byte, 1) == -1);
    file_close(agents);
    for (int i = 0; i < OWN_FILES; i++) {
        assert(lseek(own[i], 0, SEEK_CUR) == 0);
    }
    puts("ok");
    return 0;
}
