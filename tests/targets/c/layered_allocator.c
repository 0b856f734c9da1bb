// An allocator whose functions call each other through the GOT, as musl's do.
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>

void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

void *memalign(size_t alignment, size_t size) {
    return __libc_memalign(alignment, size);
}

void *aligned_alloc(size_t alignment, size_t size) {
    return memalign(alignment, size);
}

int posix_memalign(void **out, size_t alignment, size_t size) {
    *out = aligned_alloc(alignment, size);
    return *out != NULL ? 0 : ENOMEM;
}

void *malloc(size_t size) {
    return aligned_alloc(16, size);
}

void *calloc(size_t count, size_t size) {
    void *block = malloc(count * size);
    return block != NULL ? memset(block, 0, count * size) : NULL;
}

void free(void *block) {
    __libc_free(block);
}

void *realloc(void *old, size_t size) {
    void *block = malloc(size);
    if (block != NULL && old != NULL) {
        size_t held = malloc_usable_size(old);
        memcpy(block, old, held < size ? held : size);
        free(old);
    }
    return block;
}
