#include "resources/filter.h"

#include "base/memory.h"

enum {
    FILTER_BYTES = FILTER_WORDS * sizeof(uint64_t),
    SMALLEST_PAGE = 4096
};

struct filter filter;

static size_t words_per_page;
static atomic_bool page_was_written[FILTER_BYTES / SMALLEST_PAGE];

// Pages that were never written stay that way.
static void fill_summary(uint64_t bits) {
    for (size_t i = 0; i < COUNT_OF(filter.summary); i++) {
        if (atomic_load_explicit(&filter.summary[i], memory_order_relaxed) != bits) {
            atomic_store_explicit(&filter.summary[i], bits, memory_order_release);
        }
    }
}

bool filter_open(bool match_all) {
    if (filter.words == NULL) {
        filter.words = memory_map_sparse(FILTER_BYTES);
        words_per_page = memory_page_size() / sizeof(uint64_t);
    }
    if (filter.words == NULL) {
        return false;
    }
    atomic_store(&filter.matches_all, match_all);
    if (match_all) {
        fill_summary(UINT64_MAX);
    }
    return true;
}

void filter_close(void) {
    fill_summary(0);
    if (filter.words != NULL) {
        memory_discard(filter.words, FILTER_BYTES);
    }
    for (size_t page = 0; page < COUNT_OF(page_was_written); page++) {
        if (atomic_exchange(&page_was_written[page], false)) {
            memory_count_written(-(ptrdiff_t)memory_page_size());
        }
    }
}

static void count_page_of(size_t word) {
    atomic_bool *was_written = &page_was_written[word >> __builtin_ctzl(words_per_page)];
    if (!atomic_load_explicit(was_written, memory_order_relaxed) &&
        !atomic_exchange(was_written, true)) {
        memory_count_written((ptrdiff_t)memory_page_size());
    }
}

// Gives the word as it was. No other thread writes to it meanwhile.
static uint64_t replace_bit(atomic_uint_fast64_t *word, unsigned bit, uint64_t value) {
    uint64_t before = atomic_load_explicit(word, memory_order_relaxed);
    atomic_store_explicit(word, (before & ~(UINT64_C(1) << bit)) | value << bit,
                          memory_order_relaxed);
    return before;
}

static void store_bit(uintptr_t address, bool value) {
    if (atomic_load_explicit(&filter.matches_all, memory_order_relaxed)) {
        return;
    }
    size_t word = filter_word_of(address);
    bool was_empty = replace_bit(&filter.words[word], filter_bit_of(address), value) == 0;
    bool is_empty = atomic_load_explicit(&filter.words[word], memory_order_relaxed) == 0;
    if (was_empty != is_empty) {
        replace_bit(&filter.summary[word / 64], word % 64, was_empty);
        count_page_of(word);
    }
}

void filter_set(uintptr_t address) {
    store_bit(address, true);
}

void filter_clear(uintptr_t address) {
    store_bit(address, false);
}
