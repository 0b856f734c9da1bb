// Calls each allocation function twice with a size of its own, and frees one of the two blocks.
// Prints "NAME SIZE" for each.
#include "scenario.h"

#include <malloc.h>
#include <new>

extern "C" {
void *mallocx(size_t, int) __attribute__((weak));
void *rallocx(void *, size_t, int) __attribute__((weak));
size_t xallocx(void *, size_t, size_t, int) __attribute__((weak));
void dallocx(void *, int) __attribute__((weak));
void sdallocx(void *, size_t, int) __attribute__((weak));
}

static size_t size = 100032;
static void *(*volatile static_pointer)(size_t) = malloc;
static char text[200000];
void *volatile kept;

#define TRY(name, allocate, release)                                                               \
    do {                                                                                           \
        size += 64;                                                                                \
        void *block = allocate;                                                                    \
        CHECK(block != NULL);                                                                      \
        release;                                                                                   \
        kept = allocate;                                                                           \
        printf("%s %zu\n", name, size);                                                            \
    } while (0)

static void *by_posix_memalign() {
    void *block = NULL;
    CHECK(posix_memalign(&block, 64, size) == 0);
    return block;
}

static const char *text_of_size() {
    memset(text, 'x', size - 1);
    text[size - 1] = '\0';
    return text;
}

static void *by_xallocx() {
    void *block = mallocx(size - 1, 0);
    CHECK(xallocx(block, size, 0, 0) >= size);
    return block;
}

static void try_c() {
    TRY("malloc", malloc(size), free(block));
    TRY("malloc", static_pointer(size), free(block));
    TRY("calloc", calloc(size / 8, 8), free(block));
    TRY("realloc", realloc(NULL, size), free(block));
    TRY("realloc", realloc(malloc(7), size), free(block));
    TRY("reallocarray", reallocarray(NULL, size / 8, 8), free(block));
    TRY("posix_memalign", by_posix_memalign(), free(block));
    TRY("aligned_alloc", aligned_alloc(64, size), free(block));
    TRY("memalign", memalign(64, size), free(block));
    TRY("valloc", valloc(size), free(block));
    if (dlsym(RTLD_DEFAULT, "mallctl") == NULL) { // jemalloc has no pvalloc, nor frees glibc's.
        TRY("pvalloc", pvalloc(size), free(block));
    }
    TRY("strdup", strdup(text_of_size()), free(block));
    TRY("strndup", strndup(text_of_size(), size), free(block));
}

static void try_jemalloc() {
    TRY("mallocx", mallocx(size, 0), dallocx(block, 0));
    TRY("mallocx", mallocx(size, 0), sdallocx(block, size, 0));
    TRY("rallocx", rallocx(mallocx(7, 0), size, 0), free(block));
    TRY("xallocx", by_xallocx(), free(block));
}

#define TRY_OPERATORS(name, make, drop)                                                            \
    TRY(name, make(size), drop(block));                                                            \
    TRY(name, make(size), drop(block, size));                                                      \
    TRY(name, make(size, std::nothrow), drop(block, std::nothrow));                                \
    TRY(name, make(size, aligned), drop(block, aligned));                                          \
    TRY(name, make(size, aligned), drop(block, size, aligned));                                    \
    TRY(name, make(size, aligned, std::nothrow), drop(block, aligned, std::nothrow))

static void try_cxx() {
    const std::align_val_t aligned{64};
    TRY_OPERATORS("operator new", operator new, operator delete);
    TRY_OPERATORS("operator new[]", operator new[], operator delete[]);
}

int main() {
    void *from_before[] = {malloc(4001), calloc(1, 4003), aligned_alloc(64, 4032)};
    char *array_from_before = new char[4005];
    start_recording();
    for (void *block : from_before) {
        free(block);
    }
    delete[] array_from_before;
    try_c();
    try_cxx();
    if (mallocx != NULL) {
        try_jemalloc();
    }
    void *for_later = malloc(4007);
    stop_recording();
    free(for_later);
}
