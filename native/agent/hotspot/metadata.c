#include "hotspot/metadata.h"

#include "base/hash.h"
#include "base/probe.h"
#include "hotspot/hotspot.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"

#include <stdatomic.h>

enum {
    SMALLEST_PAGE_SHIFT = 12,
    KNOWN_PAGES = 4096,
    PAGE_NUMBER_BITS = 44
};

// Each holds a page's number, under the count of collections when it was found readable.
static _Atomic uint64_t known_pages[KNOWN_PAGES];

bool metadata_readable(uintptr_t address, size_t size) {
    uint64_t first = address >> SMALLEST_PAGE_SHIFT;
    uint64_t last = (address + size - (size != 0)) >> SMALLEST_PAGE_SHIFT;
    if (first == 0 || last < first || last >> PAGE_NUMBER_BITS) {
        return false;
    }
    uint64_t age = (uint64_t)vm_collection_count() << PAGE_NUMBER_BITS;
    for (uint64_t page = first; page <= last; page++) {
        _Atomic uint64_t *known = &known_pages[hash_mix(0, page) % KNOWN_PAGES];
        if (atomic_load_explicit(known, memory_order_relaxed) != (age | page)) {
            if (!probe_readable(page << SMALLEST_PAGE_SHIFT, 1)) {
                return false;
            }
            atomic_store_explicit(known, age | page, memory_order_relaxed);
        }
    }
    return true;
}

uintptr_t metadata_pointer(uintptr_t address) {
    return metadata_readable(address, WORD) ? load_word(address) : 0;
}

struct text symbol_text(uintptr_t symbol) {
    if (!metadata_readable(symbol, layout.symbol.text)) {
        return (struct text){0};
    }
    uintptr_t bytes = symbol + layout.symbol.text;
    size_t length = load_u16(symbol + layout.symbol.length);
    return metadata_readable(bytes, length) ? (struct text){(const char *)bytes, length}
                                            : (struct text){0};
}

struct text pool_text(uintptr_t pool, uint32_t index) {
    return symbol_text(metadata_pointer(slot(pool + layout.pool.size, index)));
}

struct text klass_name(uintptr_t klass) {
    return symbol_text(metadata_pointer(klass + layout.klass.name));
}

bool text_equals(struct text text, const char *other) {
    return text.bytes && text.length == strlen(other) &&
           memcmp(text.bytes, other, text.length) == 0;
}
