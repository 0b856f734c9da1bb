// Runs nativemem=auto on simulated time, with seeded gaps: auto_sampling LOAD RUNS SECONDS RATE.
// Prints a line of JSON for each run, with the truth and the estimate of each site.
#include "allocations/countdown.h"
#include "allocations/rate.h"
#include "base/clock.h"
#include "base/lock.h"
#include "base/random.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    STEPS_PER_SECOND = 100,
    STEPS_PER_FLUSH = 50
};

struct site {
    const char *name;
    uintptr_t caller;
    size_t size;
    double calls_per_second;
    int busy_one_second_in; // With 0, it is always busy.
    int callers;
    bool leaks;
    double owed, calls, estimate, samples;
};

struct load {
    const char *name;
    struct site sites[6];
};

static const struct load loads[] = {
    {"quiet", {{"handles", 1, 40, 3, 0, 1, true}, {"buffers", 2, 65536, 200, 0, 1, false}}},
    {"churn",
     {{"handles", 1, 40, 3, 0, 1, true},
      {"leak", 2, 3072, 10, 0, 1, true},
      {"buffers", 1, 262144, 5000, 0, 1, false},
      {"strings", 3, 40, 5000, 0, 1, false}}},
    {"bursts",
     {{"handles", 1, 40, 3, 0, 1, true},
      {"leak", 2, 3072, 10, 0, 1, true},
      {"buffers", 3, 1 << 20, 10000, 5, 1, false},
      {"crowd", 100, 64, 20000, 3, 200, false}}},
    {"flood", {{"leak", 100, 1000, 3000, 0, 200, true}}},
};

_Thread_local struct thread_state this_thread;
static int64_t now;

int64_t clock_ticks(void) {
    return now;
}

uint64_t random_seed(void) {
    return 1;
}

void bare_lock_wake(struct bare_lock *lock) {
    (void)lock;
    abort();
}

// Gives the number of samples.
static int64_t take_step(struct site *site, long second) {
    if (site->busy_one_second_in > 0 && second % site->busy_one_second_in != 1) {
        return 0;
    }
    int64_t samples = 0;
    site->owed += site->calls_per_second / STEPS_PER_SECOND;
    while (site->owed >= 1) {
        site->owed--;
        now += 1000;
        uintptr_t caller = site->caller + (uintptr_t)site->calls++ % (uintptr_t)site->callers;
        float weight = countdown_weigh_by_cost(site->size, caller);
        if (weight > 0) {
            rate_count_sample(weight, true);
            site->estimate += weight;
            samples++;
        }
    }
    site->samples += (double)samples;
    return samples;
}

static void run(struct load load, long seconds, uint64_t rate) {
    static struct options options = {.interval = 1, .is_interval_auto = true};
    options.rate = rate;
    now = 0;
    rate_start(&options);
    countdown_start(rate_interval(), COST_SIZE_AND_SURCHARGE, SHORTCUT_NONE);
    int64_t live = 0;
    for (long step = 0; step < seconds * STEPS_PER_SECOND; step++) {
        now = step * (SECOND / STEPS_PER_SECOND);
        if (step % STEPS_PER_FLUSH == 0) {
            rate_review(live);
        }
        for (struct site *site = load.sites; site->name != NULL; site++) {
            int64_t samples = take_step(site, step / STEPS_PER_SECOND);
            live += site->leaks ? samples : 0;
        }
    }
    countdown_stop();
    for (struct site *site = load.sites; site->name != NULL; site++) {
        printf("%s\"%s\": {\"calls\": %.0f, \"estimate\": %.3f, \"samples\": %.0f}",
               site == load.sites ? "{" : ", ", site->name, site->calls, site->estimate,
               site->samples);
    }
    printf("}\n");
}

int main(int argc, char **argv) {
    for (size_t i = 0; argc == 5 && i < sizeof loads / sizeof *loads; i++) {
        for (long left = atol(argv[2]); left > 0 && strcmp(loads[i].name, argv[1]) == 0; left--) {
            run(loads[i], atol(argv[3]), (uint64_t)atol(argv[4]));
        }
    }
    return 0;
}
