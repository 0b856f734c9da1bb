#include "process/touched.h"

#include "base/memory.h"
#include "output/pool.h"
#include "output/writer.h"
#include "process/pace.h"
#include "process/pages.h"
#include "resources/samples.h"
#include "schema.h"

enum {
    CPU_PARTS = 1000, // Of one core, this may take 0.1%.
    MOST_BLOCKS = 512,
    // A larger block is measured in this many stretches, which are spread evenly.
    STRETCHES = 8,
    PAGES_PER_STRETCH = 256,
};

#define LEAST_GAP (4 * SECOND)
#define LONGEST_GAP (300 * SECOND)

static struct pace pace;

// A smaller block need not hold a whole page.
static int64_t bytes_to_measure(const struct sample *sample) {
    bool is_large = sample->written_as_live && sample->size >= 2 * memory_page_size();
    return is_large ? sample_malloc_bytes(sample) : 0;
}

static double resident_share(struct pages *pages, const struct sample *sample) {
    size_t page = memory_page_size();
    size_t first = (sample->address + page - 1) / page;
    size_t count = (sample->address + sample->size) / page - first;
    size_t stretches = count > (size_t)STRETCHES * PAGES_PER_STRETCH ? STRETCHES : 1;
    size_t length = stretches == 1 ? count : PAGES_PER_STRETCH;
    uint64_t resident = 0;
    for (size_t i = 0; i < stretches; i++) {
        size_t start = first + (count - length * stretches) * (2 * i + 1) / (2 * stretches);
        start += length * i;
        resident += pages_resident(pages, start * page, (start + length) * page);
    }
    // The allocator has written its headers in the pages at both ends.
    double untouched =
        (double)(count * page) * (1 - (double)resident / (double)(stretches * length * page));
    return 1 - untouched / (double)sample->size;
}

// Takes the blocks that lie under evenly spaced bytes, so each is chosen by its weighted size.
static void measure(struct buffer *out, struct pages *pages, int64_t now) {
    sample_ref end = samples_end();
    int64_t total = 0;
    for (sample_ref at = 1; at < end; at++) {
        total += bytes_to_measure(sample_at(at));
    }
    int64_t spacing = total / MOST_BLOCKS + 1;
    int64_t passed = spacing / 2;
    for (sample_ref at = 1; at < end; at++) {
        const struct sample *sample = sample_at(at);
        passed += bytes_to_measure(sample);
        int64_t stands_for = passed - passed % spacing;
        passed -= stands_for;
        if (stands_for > 0) {
            double resident = (double)stands_for * resident_share(pages, sample);
            emit_touched_block(out, &(struct touched_block_event){
                                        .start_time = now,
                                        .stack_trace = pool_key(sample->stack),
                                        .estimated_size = stands_for,
                                        .resident_size = (int64_t)resident,
                                    });
            writer_spill(out);
        }
    }
}

static void flush(struct buffer *out, bool last) {
    int64_t now = clock_ticks();
    int64_t gap = now / 8 < LEAST_GAP ? LEAST_GAP : now / 8;
    if (!last && !pace_is_due(&pace, now, gap < LONGEST_GAP ? gap : LONGEST_GAP)) {
        return;
    }
    int64_t began = thread_cpu_time();
    struct pages *pages = memory_map(sizeof *pages);
    if (pages != NULL) {
        pages_open(pages);
        if (pages_are_known(pages)) {
            measure(out, pages, now);
        }
        pages_close(pages);
        memory_unmap(pages);
    }
    pace_charge(&pace, now, thread_cpu_time() - began, CPU_PARTS);
}

static void stop(void) {
    pace = (struct pace){0};
}

const struct part touched_part = {.flush = flush, .stop = stop};
