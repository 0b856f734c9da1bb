#include "description/manifest.h"

#include "base/file.h"

#include <string.h>
#include <sys/stat.h>

// The sizes of a zip file's records, and the offsets of their fields.
enum {
    END_SIZE = 22,
    END_DIRECTORY_SIZE = 12,
    END_DIRECTORY_OFFSET = 16,
    ZIP64_END_SIZE = 56,
    ZIP64_LOCATOR_SIZE = 20,
    ENTRY_SIZE = 46,
    ENTRY_METHOD = 10,
    ENTRY_STORED_SIZE = 20,
    ENTRY_LENGTHS = 28, // Of its name, its extra field and its comment.
    ENTRY_OFFSET = 42,
    HEADER_SIZE = 30,
    HEADER_LENGTHS = 26, // Of its name and its extra field.
};

enum {
    METHOD_DEFLATE = 8,
    WINDOW_SIZE = 8192,
};

static const char manifest_name[] = "META-INF/MANIFEST.MF";

struct directory {
    uint64_t start, end;
    uint64_t base; // What offsets count from: a launch script may come before the zip.
};

static uint32_t number(const uint8_t *bytes, size_t size) {
    uint32_t value = 0;
    memcpy(&value, bytes, size); // Both of our processors are little-endian, as a zip is.
    return value;
}

static bool find_directory(struct directory *directory, int fd) {
    struct stat status;
    if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode)) {
        return false;
    }
    uint8_t tail[WINDOW_SIZE];
    uint64_t from = status.st_size > WINDOW_SIZE ? (uint64_t)status.st_size - WINDOW_SIZE : 0;
    ssize_t at = file_read_at(fd, tail, sizeof tail, from) - END_SIZE;
    while (at >= 0 && memcmp(tail + at, "PK\5\6", 4) != 0) {
        at--;
    }
    if (at < 0) {
        return false;
    }
    bool is_zip64 =
        at >= ZIP64_LOCATOR_SIZE && memcmp(tail + at - ZIP64_LOCATOR_SIZE, "PK\6\7", 4) == 0;
    directory->end = from + (uint64_t)at - (is_zip64 ? ZIP64_END_SIZE + ZIP64_LOCATOR_SIZE : 0);
    directory->start = directory->end - number(tail + at + END_DIRECTORY_SIZE, 4);
    directory->base = directory->start - number(tail + at + END_DIRECTORY_OFFSET, 4);
    return directory->base <= directory->start && directory->start <= directory->end;
}

static bool read_entry(struct manifest *manifest, int fd, uint64_t base, const uint8_t *entry) {
    uint8_t header[HEADER_SIZE];
    uint64_t at = base + number(entry + ENTRY_OFFSET, 4);
    if (file_read_at(fd, header, sizeof header, at) != sizeof header ||
        memcmp(header, "PK\3\4", 4) != 0) {
        return false;
    }
    at += HEADER_SIZE + number(header + HEADER_LENGTHS, 2) + number(header + HEADER_LENGTHS + 2, 2);
    size_t size = number(entry + ENTRY_STORED_SIZE, 4);
    manifest->is_deflated = number(entry + ENTRY_METHOD, 2) == METHOD_DEFLATE;
    manifest->size = size < MANIFEST_SIZE ? size : MANIFEST_SIZE;
    return file_read_at(fd, manifest->bytes, manifest->size, at) == (ssize_t)manifest->size;
}

static bool search(struct manifest *manifest, int fd, struct directory directory) {
    const size_t name_size = strlen(manifest_name);
    uint8_t window[WINDOW_SIZE];
    for (uint64_t from = directory.start; from < directory.end;) {
        ssize_t got = file_read_at(fd, window, sizeof window, from);
        size_t at = 0;
        while ((ssize_t)(at + ENTRY_SIZE + name_size) <= got &&
               memcmp(window + at, "PK\1\2", 4) == 0) {
            const uint8_t *entry = window + at;
            const uint8_t *lengths = entry + ENTRY_LENGTHS;
            if (number(lengths, 2) == name_size &&
                memcmp(entry + ENTRY_SIZE, manifest_name, name_size) == 0) {
                return read_entry(manifest, fd, directory.base, entry);
            }
            at += ENTRY_SIZE + number(lengths, 2) + number(lengths + 2, 2) + number(lengths + 4, 2);
        }
        if (at == 0) {
            break;
        }
        from += at;
    }
    return false;
}

bool manifest_read(struct manifest *manifest, const char *jar) {
    int fd = file_open(jar);
    if (fd < 0) {
        return false;
    }
    struct directory directory;
    bool is_found = find_directory(&directory, fd) && search(manifest, fd, directory);
    file_close(fd);
    return is_found;
}
