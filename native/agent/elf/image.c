// The bytes of a loaded library's file, wherever they can still be had.
#include "elf/image.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/probe.h"
#include "elf/hex.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    REMAP_KEEPING_SOURCE = 4
}; // MREMAP_DONTUNMAP; for files since Linux 5.13.

#define MAPPING_LINKS "/proc/self/map_files/"
enum {
    MAPPING_LINK_SIZE = sizeof MAPPING_LINKS + 2 * HEX_SIZE
};

static const char program_link[] = "/proc/self/exe";

bool image_read(const struct image *image, void *out, size_t size, uint64_t offset) {
    if (image->fd >= 0) {
        return offset <= INT64_MAX / 2 &&
               file_read_at(image->fd, out, size, offset) == (ssize_t)size;
    }
    return offset <= image->size && size <= image->size - offset &&
           probe_read(out, image->start + offset, size);
}

struct image image_in_memory(const struct layout *layout) {
    return (struct image){.fd = -1, .start = layout->start, .size = layout->end - layout->start};
}

void image_close(struct image *image) {
    if (image->fd >= 0) {
        file_close(image->fd);
    } else if (image->owns_range) {
        syscall(SYS_munmap, image->start, image->size);
    }
    *image = (struct image){.fd = -1};
}

// The head holds the build id, the size of each segment and the place of the section headers.
static bool open_if_same(struct image *image, const char *path, const struct layout *layout) {
    *image = (struct image){.fd = file_open(path)};
    uint8_t part[HEAD_SIZE / 2];
    for (size_t at = 0; at < HEAD_SIZE; at += sizeof part) {
        if (!image_read(image, part, sizeof part, at) ||
            memcmp(part, (const void *)(layout->start + at), sizeof part) != 0) {
            image_close(image);
            return false;
        }
    }
    return true;
}

static ssize_t read_link(const char *link, char *out, size_t size) {
    return syscall(SYS_readlinkat, AT_FDCWD, link, out, size);
}

// The link is named after the first mapping, which the kernel may have merged with later ones.
static bool find_mapping_link(const struct layout *layout, char link[MAPPING_LINK_SIZE]) {
    uintptr_t mask = memory_page_size() - 1;
    char *end = put_hex(stpcpy(link, MAPPING_LINKS), layout->start);
    *end++ = '-';
    for (size_t i = 0; i < layout->header_count; i++) {
        const Elf64_Phdr *segment = &layout->headers[i];
        char first = 0;
        put_hex(end, (layout->bias + segment->p_vaddr + segment->p_filesz + mask) & ~mask);
        if (segment->p_type == PT_LOAD && read_link(link, &first, 1) > 0) {
            return true;
        }
    }
    return false;
}

// Whether the kernel can read this page back from the file: nobody, no debugger either, wrote it.
static bool page_is_unchanged(uintptr_t address) {
    const uint64_t from_file = UINT64_C(1) << 61;
    uint64_t flags = 0;
    int fd = probe_readable(address, 1) ? file_open("/proc/self/pagemap") : -1;
    if (fd >= 0) {
        file_read_at(fd, &flags, sizeof flags, address / memory_page_size() * sizeof flags);
        file_close(fd);
    }
    return (flags & from_file) != 0;
}

// Only root may open a mapping's link. Anyone may have the kernel map the library's first page a
// second time and stretch that mapping over the whole file, with the symbols that were not loaded.
static bool map_again(struct image *image, const struct layout *layout) {
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)layout->start;
    const Elf64_Phdr *first = layout_header(layout, PT_LOAD);
    size_t page = memory_page_size();
    if (first->p_offset != 0 || (first->p_flags & PF_W) || header->e_shoff > UINT32_MAX * 16UL ||
        !page_is_unchanged(layout->start)) {
        return false;
    }
    // Tools that edit a library put sections after the section headers.
    size_t size = header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr);
    size = (2 * size + page) & ~(page - 1);
    long copy =
        syscall(SYS_mremap, layout->start, page, page, MREMAP_MAYMOVE | REMAP_KEEPING_SOURCE, 0L);
    if (copy == -1) {
        return false;
    }
    long whole = syscall(SYS_mremap, copy, page, size, MREMAP_MAYMOVE, 0L);
    if (whole == -1) {
        syscall(SYS_munmap, copy, page);
        return false;
    }
    *image = (struct image){.fd = -1, .start = (uintptr_t)whole, .size = size, .owns_range = true};
    return true;
}

bool image_open_file(struct image *image, const struct loaded_library *library) {
    const struct layout *layout = &library->layout;
    char link[MAPPING_LINK_SIZE];
    if (open_if_same(image, library->path[0] ? library->path : program_link, layout)) {
        return true;
    }
    // Without a link there is no file behind the mapping, as for the vDSO.
    return find_mapping_link(layout, link) &&
           (open_if_same(image, link, layout) || map_again(image, layout));
}

void image_path(const struct loaded_library *library, char *out, size_t size) {
    static const char deleted[] = " (deleted)";
    const size_t suffix = sizeof deleted - 1;
    char link[MAPPING_LINK_SIZE];
    ssize_t length = 0;
    if (library->path[0] != '/' && find_mapping_link(&library->layout, link)) {
        length = read_link(link, out, size - 1);
    }
    if (length <= 0 && !library->path[0]) {
        length = read_link(program_link, out, size - 1);
    }
    if (length <= 0) {
        const char *path = library->path[0] ? library->path : "program";
        length = (ssize_t)strnlen(path, size - 1);
        memcpy(out, path, (size_t)length);
    }
    if ((size_t)length > suffix && memcmp(out + length - suffix, deleted, suffix) == 0) {
        length -= (ssize_t)suffix;
    }
    out[length] = '\0';
}
