// The rows of base/function_list.h for mimalloc's and tcmalloc's own interfaces.
// hooks/any_call.c says where each takes its size.
//
// mimalloc's mi_heap_* are left out: mi_heap_destroy frees their blocks without naming them.
#pragma once

#define OWN_FUNCTION(X, id, role) X(id, #id, #id, role, OWN_INTERFACE)

// clang-format off
#define OWN_FUNCTIONS(X) \
    OWN_FUNCTION(X, mi_malloc, ALLOCATES) \
    OWN_FUNCTION(X, mi_malloc_small, ALLOCATES) \
    OWN_FUNCTION(X, mi_malloc_aligned, ALLOCATES) \
    OWN_FUNCTION(X, mi_malloc_aligned_at, ALLOCATES) \
    OWN_FUNCTION(X, mi_mallocn, ALLOCATES) \
    OWN_FUNCTION(X, mi_zalloc, ALLOCATES) \
    OWN_FUNCTION(X, mi_zalloc_small, ALLOCATES) \
    OWN_FUNCTION(X, mi_zalloc_aligned, ALLOCATES) \
    OWN_FUNCTION(X, mi_zalloc_aligned_at, ALLOCATES) \
    OWN_FUNCTION(X, mi_calloc, ALLOCATES) \
    OWN_FUNCTION(X, mi_calloc_aligned, ALLOCATES) \
    OWN_FUNCTION(X, mi_calloc_aligned_at, ALLOCATES) \
    OWN_FUNCTION(X, mi_posix_memalign, ALLOCATES) \
    OWN_FUNCTION(X, mi_memalign, ALLOCATES) \
    OWN_FUNCTION(X, mi_aligned_alloc, ALLOCATES) \
    OWN_FUNCTION(X, mi_valloc, ALLOCATES) \
    OWN_FUNCTION(X, mi_pvalloc, ALLOCATES) \
    OWN_FUNCTION(X, mi_strdup, ALLOCATES) \
    OWN_FUNCTION(X, mi_strndup, ALLOCATES) \
    OWN_FUNCTION(X, mi_new, ALLOCATES) \
    OWN_FUNCTION(X, mi_new_n, ALLOCATES) \
    OWN_FUNCTION(X, mi_new_nothrow, ALLOCATES) \
    OWN_FUNCTION(X, mi_new_aligned, ALLOCATES) \
    OWN_FUNCTION(X, mi_new_aligned_nothrow, ALLOCATES) \
    OWN_FUNCTION(X, mi_realloc, RESIZES) \
    OWN_FUNCTION(X, mi_reallocn, RESIZES) \
    OWN_FUNCTION(X, mi_reallocf, RESIZES) \
    OWN_FUNCTION(X, mi_reallocarray, RESIZES) \
    OWN_FUNCTION(X, mi_realloc_aligned, RESIZES) \
    OWN_FUNCTION(X, mi_realloc_aligned_at, RESIZES) \
    OWN_FUNCTION(X, mi_rezalloc, RESIZES) \
    OWN_FUNCTION(X, mi_rezalloc_aligned, RESIZES) \
    OWN_FUNCTION(X, mi_rezalloc_aligned_at, RESIZES) \
    OWN_FUNCTION(X, mi_recalloc, RESIZES) \
    OWN_FUNCTION(X, mi_recalloc_aligned, RESIZES) \
    OWN_FUNCTION(X, mi_new_realloc, RESIZES) \
    OWN_FUNCTION(X, mi_new_reallocn, RESIZES) \
    OWN_FUNCTION(X, mi_free, FREES) \
    OWN_FUNCTION(X, mi_cfree, FREES) \
    OWN_FUNCTION(X, mi_free_size, FREES) \
    OWN_FUNCTION(X, mi_free_aligned, FREES) \
    OWN_FUNCTION(X, mi_free_size_aligned, FREES) \
    OWN_FUNCTION(X, tc_malloc, ALLOCATES) \
    OWN_FUNCTION(X, tc_malloc_skip_new_handler, ALLOCATES) \
    OWN_FUNCTION(X, tc_calloc, ALLOCATES) \
    OWN_FUNCTION(X, tc_posix_memalign, ALLOCATES) \
    OWN_FUNCTION(X, tc_memalign, ALLOCATES) \
    OWN_FUNCTION(X, tc_valloc, ALLOCATES) \
    OWN_FUNCTION(X, tc_pvalloc, ALLOCATES) \
    OWN_FUNCTION(X, tc_new, ALLOCATES) \
    OWN_FUNCTION(X, tc_new_nothrow, ALLOCATES) \
    OWN_FUNCTION(X, tc_new_aligned, ALLOCATES) \
    OWN_FUNCTION(X, tc_new_aligned_nothrow, ALLOCATES) \
    OWN_FUNCTION(X, tc_newarray, ALLOCATES) \
    OWN_FUNCTION(X, tc_newarray_nothrow, ALLOCATES) \
    OWN_FUNCTION(X, tc_newarray_aligned, ALLOCATES) \
    OWN_FUNCTION(X, tc_newarray_aligned_nothrow, ALLOCATES) \
    OWN_FUNCTION(X, tc_realloc, RESIZES) \
    OWN_FUNCTION(X, tc_free, FREES) \
    OWN_FUNCTION(X, tc_cfree, FREES) \
    OWN_FUNCTION(X, tc_free_sized, FREES) \
    OWN_FUNCTION(X, tc_delete, FREES) \
    OWN_FUNCTION(X, tc_delete_sized, FREES) \
    OWN_FUNCTION(X, tc_delete_nothrow, FREES) \
    OWN_FUNCTION(X, tc_delete_aligned, FREES) \
    OWN_FUNCTION(X, tc_delete_sized_aligned, FREES) \
    OWN_FUNCTION(X, tc_delete_aligned_nothrow, FREES) \
    OWN_FUNCTION(X, tc_deletearray, FREES) \
    OWN_FUNCTION(X, tc_deletearray_sized, FREES) \
    OWN_FUNCTION(X, tc_deletearray_nothrow, FREES) \
    OWN_FUNCTION(X, tc_deletearray_aligned, FREES) \
    OWN_FUNCTION(X, tc_deletearray_sized_aligned, FREES) \
    OWN_FUNCTION(X, tc_deletearray_aligned_nothrow, FREES)
// clang-format on
