#include "resources/history.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/notice.h"
#include "base/part.h"
#include "constants/table.h"
#include "output/pool.h"
#include "output/writer.h"
#include "schema.h"

#include <string.h>

enum {
    POINTS = 32,
    MOST_SITES = 1 << 15,
    CROWDED_SITES = MOST_SITES / 4
};
#define FIRST_STEP (500 * MILLISECOND)

struct site_record {
    constant_ref stack; // NO_CONSTANT while the record is spare.
    uint32_t next_spare;
    int64_t allocated_bytes;
    int64_t freed_bytes;
    int64_t freed_samples;
    int64_t freed_after_collection;
    float live_bytes[POINTS];
};

static struct {
    struct site_record *sites; // From 1.
    uint32_t end;
    uint32_t spare;
    uint32_t used;
    int64_t step;
    size_t point_count;
    int64_t times[POINTS];
} history;

void history_start(bool is_on) {
    memset(&history, 0, sizeof history);
    history.sites = is_on ? memory_map(MOST_SITES * sizeof *history.sites) : NULL;
    history.end = 1;
    history.step = FIRST_STEP;
}

void history_stop(void) {
    memory_unmap(history.sites);
    history.sites = NULL;
}

static uint32_t new_site(constant_ref stack) {
    uint32_t index = history.spare;
    if (index != 0) {
        history.spare = history.sites[index].next_spare;
    } else if (history.end < MOST_SITES) {
        index = history.end++;
    } else {
        notice_raise("history-limit",
                     "More than %d stacks held memory at once, so rotated files carry no history "
                     "for some. Their blocks are still carried over.",
                     MOST_SITES - 1);
        return 0;
    }
    history.sites[index] = (struct site_record){.stack = stack};
    history.used++;
    constants_retain(stack);
    return index;
}

void history_allocated(struct sample *sample) {
    if (history.sites == NULL || sample->stack == NO_CONSTANT ||
        sample->resource != RESOURCE_MALLOC) {
        return;
    }
    uint32_t *index = &table_at(sample->stack)->site;
    *index = *index != 0 ? *index : new_site(sample->stack);
    sample->in_history = *index != 0;
    if (sample->in_history) {
        history.sites[*index].allocated_bytes += sample_bytes(sample);
    }
}

void history_freed(const struct sample *sample) {
    if (sample->in_history) {
        struct site_record *site = &history.sites[table_at(sample->stack)->site];
        site->freed_bytes += sample_bytes(sample);
        site->freed_samples++;
        site->freed_after_collection += sample->fate == FATE_FREED && sample->outlived_collection;
    }
}

static int64_t live_bytes_of(const struct site_record *site) {
    return site->allocated_bytes - site->freed_bytes;
}

static void drop_empty_sites(void) {
    for (uint32_t index = 1; index < history.end; index++) {
        struct site_record *site = &history.sites[index];
        if (site->stack != NO_CONSTANT && live_bytes_of(site) == 0) {
            table_at(site->stack)->site = 0;
            constants_release(site->stack);
            *site = (struct site_record){.next_spare = history.spare};
            history.spare = index;
            history.used--;
        }
    }
}

static void halve_resolution(void) {
    history.point_count = POINTS / 2;
    history.step *= 2;
    for (size_t point = 0; point < history.point_count; point++) {
        history.times[point] = history.times[2 * point + 1];
        for (uint32_t index = 1; index < history.end; index++) {
            history.sites[index].live_bytes[point] = history.sites[index].live_bytes[2 * point + 1];
        }
    }
}

void history_advance(int64_t now) {
    if (history.sites == NULL) {
        return;
    }
    if (history.used > CROWDED_SITES) {
        drop_empty_sites();
    }
    if (now >= (int64_t)(history.point_count + 1) * history.step) {
        for (uint32_t index = 1; index < history.end; index++) {
            struct site_record *site = &history.sites[index];
            site->live_bytes[history.point_count] = (float)live_bytes_of(site);
        }
        history.times[history.point_count++] = now;
        if (history.point_count == POINTS) {
            halve_resolution();
        }
    }
}

static void carry_site_over(struct buffer *out, const struct site_record *site, int64_t now) {
    uint64_t stack = pool_key(site->stack);
    emit_site_totals(out, &(struct site_totals_event){
                              .start_time = now,
                              .stack_trace = stack,
                              .allocated_size = site->allocated_bytes,
                              .freed_size = site->freed_bytes,
                              .freed_samples = site->freed_samples,
                              .freed_after_collection = site->freed_after_collection,
                          });
    for (size_t point = 0; point < history.point_count; point++) {
        int64_t live = (int64_t)site->live_bytes[point];
        if (live > 0) {
            emit_site_history(out,
                              &(struct site_history_event){now, stack, history.times[point], live});
        }
    }
}

void history_carry_over(struct buffer *out, int64_t now) {
    for (uint32_t index = 1; history.sites != NULL && index < history.end; index++) {
        if (history.sites[index].stack != NO_CONSTANT && live_bytes_of(&history.sites[index]) > 0) {
            carry_site_over(out, &history.sites[index], now);
            writer_spill(out);
        }
    }
}
