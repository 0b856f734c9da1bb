#include "sampling/filter.h"

#include "base/memory.h"

enum {
    FILTER_BYTES = FILTER_WORDS * sizeof(uint64_t),
    SMALLEST_PAGE = 4096
};

HOT_DATA struct filter filter;

static bool matches_all;
static size_t words_per_page;
static atomic_bool page_was_written[FILTER_BYTES / SMALLEST_PAGE];

bool filter_open(bool match_all) {
    if (filter.words == NULL) {
        filter.words = memory_map_sparse(FILTER_BYTES);
        words_per_page = memory_page_size() / sizeof(uint64_t);
    }
    if (filter.words == NULL) {
        return false;
    }
    matches_all = match_all;
    if (match_all) {
        atomic_store(&filter.words[0], UINT64_MAX);
    }
    atomic_store(&filter.word_mask, match_all ? 0 : FILTER_WORDS - 1);
    return true;
}

void filter_close(void) {
    if (filter.words != NULL) {
        memory_discard(filter.words, FILTER_BYTES);
    }
    for (size_t page = 0; page < COUNT_OF(page_was_written); page++) {
        if (atomic_exchange(&page_was_written[page], false)) {
            memory_count_written(-(ptrdiff_t)memory_page_size());
        }
    }
}

static void store_bit(uintptr_t address, uint64_t value) {
    atomic_uint_fast64_t *word = &filter.words[filter_word_of(address)];
    unsigned bit = filter_bit_of(address);
    uint64_t others = atomic_load_explicit(word, memory_order_relaxed) & ~(UINT64_C(1) << bit);
    if (!matches_all) {
        atomic_store_explicit(word, others | value << bit, memory_order_relaxed);
    }
}

void filter_set(uintptr_t address) {
    size_t page = filter_word_of(address) >> __builtin_ctzl(words_per_page);
    if (!atomic_load_explicit(&page_was_written[page], memory_order_relaxed) && !matches_all &&
        !atomic_exchange(&page_was_written[page], true)) {
        memory_count_written((ptrdiff_t)memory_page_size());
    }
    store_bit(address, 1);
}

void filter_clear(uintptr_t address) {
    store_bit(address, 0);
}
