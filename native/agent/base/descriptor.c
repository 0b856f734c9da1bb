#include "base/descriptor.h"

#include "base/file.h"

#include <sys/stat.h>

// Above what shells use, and below the usual limit of 1,024.
enum {
    HIGH_NUMBER = 900
};

static int lowest_number = FILE_LOWEST_NUMBER;

void descriptor_prefer_high_numbers(void) {
    lowest_number = HIGH_NUMBER;
}

struct descriptor descriptor_adopt(int number) {
    struct stat status;
    if (number < 0 || fstat(number, &status) != 0) {
        return (struct descriptor){0};
    }
    return (struct descriptor){true, file_move_up(number, lowest_number), status.st_dev,
                               status.st_ino};
}

bool descriptor_is_ours(const struct descriptor *descriptor) {
    struct stat status;
    return descriptor->is_open && fstat(descriptor->number, &status) == 0 &&
           status.st_dev == descriptor->device && status.st_ino == descriptor->inode;
}

void descriptor_close(struct descriptor *descriptor) {
    if (descriptor_is_ours(descriptor)) {
        file_close(descriptor->number);
    }
    descriptor->is_open = false;
}
