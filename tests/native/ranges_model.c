// Checks the set of ranges against a plain array, over many random changes.
#undef NDEBUG
#include "mappings/ranges.h"

#include <assert.h>
#include <stdlib.h>

enum {
    PAGES = 2000,
    CAPACITY = 200,
    CHANGES = 200000
};

static struct range *holder[PAGES];

static struct range *first_in_model(uintptr_t start, uintptr_t end) {
    for (uintptr_t page = start; page < end; page++) {
        if (holder[page] != NULL) {
            return holder[page];
        }
    }
    return NULL;
}

static void set_holder(const struct range *range, struct range *value) {
    for (uintptr_t page = range->start; page < range->end; page++) {
        holder[page] = value;
    }
}

int main(void) {
    struct ranges ranges;
    assert(ranges_open(&ranges, CAPACITY));
    int count = 0;
    int refusals = 0;
    srand(7);
    for (int change = 0; change < CHANGES; change++) {
        uintptr_t start = (uintptr_t)rand() % (PAGES - 8);
        uintptr_t end = start + (uintptr_t)rand() % 8;
        struct range *found = ranges_first(&ranges, start, end);
        assert(found == first_in_model(start, end));
        if (found != NULL) {
            set_holder(found, NULL);
            ranges_remove(&ranges, found);
            ranges_release(&ranges, found);
            count--;
        } else if (start < end) {
            struct range *added = ranges_add(&ranges, &(struct range){.start = start, .end = end});
            assert((added == NULL) == (count == CAPACITY - 1));
            refusals += added == NULL;
            if (added != NULL) {
                set_holder(added, added);
                count++;
            }
        }
    }
    assert(refusals > 0);
    ranges_close(&ranges);
    return 0;
}
