#include "resources/thinning.h"

#include "base/clock.h"
#include "base/radix_sort.h"
#include "base/random.h"
#include "output/buffer.h"
#include "schema.h"

#include <math.h>

// At some 48 bytes for a Malloc and its Free, these two make 15 MB an hour.
#define KEPT_PER_SECOND 80.0
#define GIANTS_PER_SECOND 8.0
#define NO_PEAK INT64_MIN
enum {
    MOST_ROUNDS = 16,
    MOST_PER_KEPT = 1024,
    SMALLEST_GIANT_POWER = 20
};

struct live_change {
    int64_t time;
    int64_t bytes;
};

static struct {
    _Alignas(CACHE_LINE) uint64_t random; // Apart from what hooks read.
    bool is_on;
    int64_t planned_at;
    double allowance;
    double giant_allowance;
    uint64_t giant_size; // From which a block stays, however many bytes the others stand for.
    int64_t highest;
    int64_t peak_time; // Of a new peak in this batch.
    double threshold;  // Weighted bytes from which a sample surely stays.
    struct buffer changes;
} thinning;

void thinning_start(bool is_on) {
    thinning.is_on = is_on;
    thinning.random = random_seed();
    thinning.planned_at = 0;
    thinning.allowance = KEPT_PER_SECOND;
    thinning.giant_allowance = GIANTS_PER_SECOND;
    thinning.highest = 0;
    thinning.threshold = 0;
}

void thinning_forget_peak(void) {
    thinning.highest = 0;
}

void thinning_stop(void) {
    buffer_free(&thinning.changes);
}

static uint64_t time_of(const void *change) {
    return (uint64_t)((const struct live_change *)change)->time;
}

static void note_change(int64_t time, int64_t bytes) {
    buffer_bytes(&thinning.changes, &(struct live_change){time, bytes}, sizeof(struct live_change));
}

// Gives their number, or 0 without the memory.
static size_t sort_changes(void) {
    struct buffer *changes = &thinning.changes;
    size_t count = changes->size / sizeof(struct live_change);
    if (!buffer_reserve(changes, radix_scratch_size(count, sizeof(struct live_change))) ||
        changes->overflowed) {
        return 0;
    }
    radix_sort(changes->bytes, count, sizeof(struct live_change), time_of,
               (void *)(changes->bytes + changes->size));
    return count;
}

// Summing thinned samples would make a peak out of their noise.
static void find_peak(struct buffer *out, const struct batch *batch, int64_t live) {
    thinning.peak_time = NO_PEAK;
    thinning.changes.size = 0;
    int64_t ceiling = live;
    for (size_t shard = 0; shard < LIVE_SHARDS; shard++) {
        for (sample_ref at = batch->allocated[shard]; at; at = sample_at(at)->next_allocated) {
            const struct sample *sample = sample_at(at);
            note_change(sample->allocated_at, sample_malloc_bytes(sample));
            if (sample->freed_in_batch) {
                note_change(sample->freed_at, -sample_malloc_bytes(sample));
            }
            ceiling += sample_malloc_bytes(sample);
        }
        for (sample_ref at = batch->freed[shard]; at; at = sample_at(at)->next) {
            note_change(sample_at(at)->freed_at, -sample_malloc_bytes(sample_at(at)));
        }
    }
    if (live > thinning.highest) {
        thinning.highest = live;
        thinning.peak_time = thinning.planned_at;
    }
    size_t count = ceiling > thinning.highest ? sort_changes() : 0;
    const struct live_change *changes = (const struct live_change *)thinning.changes.bytes;
    for (size_t i = 0; i < count; i++) {
        live += changes[i].bytes;
        if (live > thinning.highest) {
            thinning.highest = live;
            thinning.peak_time = changes[i].time;
        }
    }
    if (thinning.peak_time != NO_PEAK) {
        emit_peak(out, &(struct peak_event){thinning.peak_time, thinning.highest});
    }
}

static bool may_be_left_out(const struct sample *sample) {
    if (!sample->freed_in_batch || sample->shows_unseen_free || sample->fate != FATE_FREED ||
        sample->size >= thinning.giant_size) {
        return false;
    }
    return thinning.peak_time < sample->allocated_at || thinning.peak_time >= sample->freed_at;
}

// Takes whole powers of two from the top, for as long as there are few blocks in them.
static void choose_giants(const struct batch *batch) {
    size_t counts[64] = {0};
    thinning.giant_size = UINT64_MAX;
    for (size_t shard = 0; shard < LIVE_SHARDS; shard++) {
        for (sample_ref at = batch->allocated[shard]; at; at = sample_at(at)->next_allocated) {
            counts[63 - __builtin_clzl(sample_at(at)->size)] += may_be_left_out(sample_at(at));
        }
    }
    for (int power = 63; power >= SMALLEST_GIANT_POWER; power--) {
        if ((double)counts[power] > thinning.giant_allowance) {
            break;
        }
        thinning.giant_allowance -= (double)counts[power];
        thinning.giant_size = UINT64_C(1) << power;
    }
}

struct candidates {
    double count;
    double sure_count; // Of those at the threshold or over it.
    double lesser_bytes;
};

static struct candidates candidates_at(const struct batch *batch, double threshold) {
    struct candidates candidates = {0};
    for (size_t shard = 0; shard < LIVE_SHARDS; shard++) {
        for (sample_ref at = batch->allocated[shard]; at; at = sample_at(at)->next_allocated) {
            if (may_be_left_out(sample_at(at))) {
                double bytes = (double)sample_bytes(sample_at(at));
                candidates.count++;
                candidates.sure_count += bytes >= threshold;
                candidates.lesser_bytes += bytes >= threshold ? 0 : bytes;
            }
        }
    }
    return candidates;
}

// Lowers the threshold until the chances of staying add up to the allowance.
static void choose_threshold(const struct batch *batch) {
    struct candidates candidates = candidates_at(batch, INFINITY);
    thinning.threshold = 0;
    // If a large batch could leave no sample at all, no interval would show what is missing.
    double wanted = fmax(thinning.allowance, fmax(1, candidates.count / MOST_PER_KEPT));
    thinning.allowance -= fmin(candidates.count, wanted);
    for (int round = 0; round < MOST_ROUNDS && candidates.count > wanted; round++) {
        double sure_before = candidates.sure_count;
        thinning.threshold = candidates.lesser_bytes / (wanted - candidates.sure_count);
        candidates = candidates_at(batch, thinning.threshold);
        if (candidates.sure_count == sure_before || candidates.sure_count >= wanted) {
            break;
        }
    }
}

// Up to two seconds' worth can be saved.
static void refill(double *allowance, double per_second, double seconds) {
    *allowance = fmin(*allowance + per_second * seconds, per_second * fmax(seconds, 2));
}

void thinning_plan(struct buffer *out, const struct batch *batch, int64_t live_bytes_before) {
    if (thinning.is_on) {
        double seconds = (double)(batch->time - thinning.planned_at) / SECOND;
        refill(&thinning.allowance, KEPT_PER_SECOND, seconds);
        refill(&thinning.giant_allowance, GIANTS_PER_SECOND, seconds);
        find_peak(out, batch, live_bytes_before);
        choose_giants(batch);
        choose_threshold(batch);
        thinning.planned_at = batch->time;
    }
}

float thinning_weigh(const struct sample *sample) {
    if (thinning.threshold == 0 || !may_be_left_out(sample)) {
        return sample->weight;
    }
    double chance = fmin((double)sample_bytes(sample) / thinning.threshold, 1);
    return random_fraction(&thinning.random) <= chance ? (float)(sample->weight / chance) : 0;
}
