// Calls mimalloc's or tcmalloc's own functions twice each with a size of its own, and frees one of
// the two blocks. Prints "NAME SIZE" for each. The library is the argument.
#include "scenario.h"

#include <stdbool.h>

typedef size_t word;
typedef word any_function(word, word, word, word);

static void *library;
static word size = 704;
static char text[100000];

static word call(const char *name, word a, word b, word c, word d) {
    any_function *function = (any_function *)dlsym(library, name);
    CHECK(function != NULL);
    return function(a, b, c, d);
}

static word by_status(const char *name) {
    word block = 0;
    CHECK((int)call(name, (word)&block, 64, size, 0) == 0);
    return block;
}

static word text_of_size(void) {
    memset(text, 'x', size - 1);
    text[size - 1] = '\0';
    return (word)text;
}

#define CALL(...) CALL_WITH_FOUR(__VA_ARGS__)
#define CALL_WITH_FOUR(name, a, b, c, d, ...) call(#name, a, b, c, d)
#define TRY_WITH(name, allocate, ...)                                                              \
    do {                                                                                           \
        size += 64;                                                                                \
        word block = allocate;                                                                     \
        CHECK(block != 0);                                                                         \
        CALL(__VA_ARGS__, 0, 0, 0, 0);                                                             \
        CHECK(allocate != 0);                                                                      \
        printf("%s %zu\n", #name, size);                                                           \
    } while (0)
#define MI(name, ...) TRY_WITH(name, CALL(name, __VA_ARGS__, 0, 0, 0, 0), mi_free, block)
#define TC(name, ...) TRY_WITH(name, CALL(name, __VA_ARGS__, 0, 0, 0, 0), tc_free, block)
#define SMALL(prefix) call(#prefix "_malloc", 8, 0, 0, 0)

static void try_mimalloc(void) {
    MI(mi_malloc_small, size);
    MI(mi_zalloc_small, size);
    MI(mi_malloc_aligned_at, size, 64, 8);
    MI(mi_mallocn, size / 8, 8);
    MI(mi_zalloc_aligned, size, 64);
    MI(mi_zalloc_aligned_at, size, 64, 8);
    MI(mi_calloc, size / 8, 8);
    MI(mi_calloc_aligned, size / 8, 8, 64);
    MI(mi_calloc_aligned_at, size / 8, 8, 64, 8);
    MI(mi_memalign, 64, size);
    MI(mi_aligned_alloc, 64, size);
    MI(mi_valloc, size);
    MI(mi_pvalloc, size);
    MI(mi_strdup, text_of_size());
    MI(mi_strndup, text_of_size(), size);
    MI(mi_new, size);
    MI(mi_new_n, size / 8, 8);
    MI(mi_new_nothrow, size);
    MI(mi_new_aligned_nothrow, size, 64);
    MI(mi_realloc, SMALL(mi), size);
    MI(mi_reallocn, SMALL(mi), size / 8, 8);
    MI(mi_reallocf, SMALL(mi), size);
    MI(mi_reallocarray, SMALL(mi), size / 8, 8);
    MI(mi_realloc_aligned, SMALL(mi), size, 64);
    MI(mi_realloc_aligned_at, SMALL(mi), size, 64, 8);
    MI(mi_rezalloc, 0, size);
    MI(mi_rezalloc_aligned, 0, size, 64);
    MI(mi_rezalloc_aligned_at, 0, size, 64, 8);
    MI(mi_recalloc, 0, size / 8, 8);
    MI(mi_recalloc_aligned, 0, size / 8, 8, 64);
    MI(mi_new_realloc, SMALL(mi), size);
    MI(mi_new_reallocn, SMALL(mi), size / 8, 8);
    TRY_WITH(mi_posix_memalign, by_status("mi_posix_memalign"), mi_free, block);
    TRY_WITH(mi_malloc, call("mi_malloc", size, 0, 0, 0), mi_free_size, block, size);
    TRY_WITH(mi_zalloc, call("mi_zalloc", size, 0, 0, 0), mi_cfree, block);
    TRY_WITH(mi_malloc_aligned, call("mi_malloc_aligned", size, 64, 0, 0), mi_free_aligned, block,
             64);
    TRY_WITH(mi_new_aligned, call("mi_new_aligned", size, 64, 0, 0), mi_free_size_aligned, block,
             size, 64);
}

#define TC_PAIR(make, drop, ...) TRY_WITH(make, call(#make, size, 64, 0, 0), drop, __VA_ARGS__)

static void try_tcmalloc(void) {
    TC(tc_calloc, size / 8, 8);
    TC(tc_memalign, 64, size);
    TC(tc_valloc, size);
    TC(tc_pvalloc, size);
    TC(tc_realloc, SMALL(tc), size);
    TRY_WITH(tc_posix_memalign, by_status("tc_posix_memalign"), tc_free, block);
    TC_PAIR(tc_malloc, tc_free_sized, block, size);
    TC_PAIR(tc_malloc_skip_new_handler, tc_cfree, block);
    TC_PAIR(tc_new, tc_delete, block);
    TC_PAIR(tc_new, tc_delete_sized, block, size);
    TC_PAIR(tc_new_nothrow, tc_delete_nothrow, block);
    TC_PAIR(tc_new_aligned, tc_delete_aligned, block, 64);
    TC_PAIR(tc_new_aligned, tc_delete_sized_aligned, block, size, 64);
    TC_PAIR(tc_new_aligned_nothrow, tc_delete_aligned_nothrow, block, 64);
    TC_PAIR(tc_newarray, tc_deletearray, block);
    TC_PAIR(tc_newarray, tc_deletearray_sized, block, size);
    TC_PAIR(tc_newarray_nothrow, tc_deletearray_nothrow, block);
    TC_PAIR(tc_newarray_aligned, tc_deletearray_aligned, block, 64);
    TC_PAIR(tc_newarray_aligned, tc_deletearray_sized_aligned, block, size, 64);
    TC_PAIR(tc_newarray_aligned_nothrow, tc_deletearray_aligned_nothrow, block, 64);
}

int main(int count, char **arguments) {
    CHECK(count == 2 && (library = dlopen(arguments[1], RTLD_NOW)) != NULL);
    bool is_mimalloc = dlsym(library, "mi_malloc") != NULL;
    start_recording();
    is_mimalloc ? try_mimalloc() : try_tcmalloc();
    stop_recording();
}
