#include "allocations/countdown.h"

#include "allocations/groups.h"
#include "base/random.h"

#include <math.h>

// A longer gap is shortened to this, and drawn again from there. The offset rises by more than any
// gap.
#define LONGEST_GAP (UINT64_C(1) << 32)
#define OFFSET_STEP (2 * LONGEST_GAP)
#define STOPPED (-1.0)

static _Thread_local struct {
    uint64_t random;
    double mean; // From which the countdown was drawn.
    bool is_capped;
    struct drawn drawn;
} this_gap AGENT_TLS;
HOT_DATA struct countdown_settings countdown_settings = {UINT64_MAX, UINT64_MAX, OFFSET_STEP,
                                                         COST_SIZE};

static _Atomic double current_mean = STOPPED;
static enum shortcut shortcut;

static double draw_gap(double mean) {
    if (this_gap.random == 0) {
        this_gap.random = random_seed();
    }
    return -mean * log(random_fraction(&this_gap.random));
}

static void arm(uint64_t offset, double gap, double mean) {
    this_gap.mean = mean;
    this_gap.is_capped = gap >= (double)LONGEST_GAP;
    this_thread.countdown = offset + (this_gap.is_capped ? LONGEST_GAP : (uint64_t)gap);
}

// `*mark` is set to how far into the cost a mark lies.
static ALWAYS_INLINE float expire(uint64_t cost, double *mark) {
    uint64_t offset = atomic_load(&countdown_settings.offset);
    double mean = atomic_load(&current_mean);
    if (mean == 0) {
        return 1;
    }
    if (mean == STOPPED) {
        this_thread.countdown = offset + LONGEST_GAP;
        this_gap.is_capped = true;
        this_gap.mean = INFINITY;
        return 0;
    }

    // The weight follows the mean under which this allocation's fate was decided.
    bool is_void = this_thread.countdown < offset || this_gap.mean == INFINITY;
    double gap_mean = is_void ? mean : this_gap.mean;
    double gap = is_void ? 0 : (double)(this_thread.countdown - offset);
    if (is_void || this_gap.is_capped) {
        gap += draw_gap(gap_mean);
    }
    if (gap >= (double)cost) {
        arm(offset, gap - (double)cost, gap_mean);
        return 0;
    }
    *mark = gap;
    arm(offset, draw_gap(mean), mean);
    return (float)(-1 / expm1(-(double)cost / gap_mean));
}

float countdown_expire(uint64_t cost) {
    double mark;
    return expire(cost, &mark);
}

static NEVER_INLINE float expire_with_surcharge(size_t size, uint64_t cost, uint16_t group) {
    double mark = 0;
    float weight = expire(cost, &mark);
    this_gap.drawn = (struct drawn){group, mark >= (double)size};
    return weight;
}

float countdown_weigh_by_cost(size_t size, uintptr_t caller) {
    if (atomic_load_explicit(&countdown_settings.cost, memory_order_relaxed) == COST_ONE) {
        return countdown_pass(1, &countdown_settings.offset) ? 0 : countdown_expire(1);
    }
    // An empty allocation is no sample, so its group would never count as busy.
    uint16_t group = groups_of(size, caller);
    uint64_t cost = size > 0 ? size + groups_surcharge(group) : 0;
    return countdown_pass(cost, &countdown_settings.offset)
               ? 0
               : expire_with_surcharge(size, cost, group);
}

struct drawn countdown_last_drawn(void) {
    return this_gap.drawn;
}

// The mean is set first: a thread that sees the new offset must not draw from the old mean.
static void change_mean(double mean) {
    atomic_store(&current_mean, mean);
    uint64_t offset = atomic_fetch_add(&countdown_settings.offset, OFFSET_STEP) + OFFSET_STEP;
    atomic_store(&countdown_settings.tail_call_offset,
                 shortcut == SHORTCUT_TAIL_CALL ? offset : UINT64_MAX);
    atomic_store(&countdown_settings.guarded_call_offset,
                 shortcut != SHORTCUT_NONE ? offset : UINT64_MAX);
}

void countdown_set_interval(uint64_t interval) {
    double mean = (double)interval;
    enum cost cost = atomic_load(&countdown_settings.cost);
    if (cost != COST_SIZE && interval <= 1) {
        mean = 0;
    } else if (cost == COST_ONE) {
        // The mean at which one call in `interval` holds a mark.
        mean = -1 / log1p(-1 / mean);
    }
    change_mean(mean);
}

void countdown_start(uint64_t interval, enum cost cost, enum shortcut allowed) {
    shortcut = cost == COST_SIZE && interval > 0 ? allowed : SHORTCUT_NONE;
    atomic_store(&countdown_settings.cost, (uint8_t)cost);
    countdown_set_interval(interval);
}

void countdown_after_fork(void) {
    this_gap.random = 0;
    countdown_stop();
}

void countdown_stop(void) {
    change_mean(STOPPED);
}
