// What a correlation sums up for each site.
#include "correlate_sites.h"

#include <stdlib.h>
#include <string.h>

#include "correlate_table.h"
#include "cursor.h"

static const double SHORTEST_STEP = 1e-6;
static const double ROUNDING = 1e-9;

bool correlate_sites_add(struct correlate_sites *sites) {
    struct correlate_row *rows =
        array_reserve(sites->rows, sites->count, &sites->capacity, sizeof *rows);
    if (rows == NULL) {
        return false;
    }
    sites->rows = rows;
    memset(&rows[sites->count++], 0, sizeof *rows);
    return true;
}

void correlate_sites_cover(struct correlate_sites *sites, double seconds) {
    if (sites->count == 0) {
        double step = seconds / CORRELATE_STEPS;
        sites->step = step > SHORTEST_STEP ? step : SHORTEST_STEP;
    }
    while (sites->step * CORRELATE_STEPS < seconds * (1 - ROUNDING)) {
        sites->step *= 2;
        for (size_t row = 0; row < sites->count; row++) {
            steps_join_pairs(&sites->points, &sites->rows[row].steps);
        }
    }
}

static inline size_t step_of(const struct correlate_sites *sites, double time) {
    double steps = (time - sites->begin) / sites->step;
    if (steps >= CORRELATE_STEPS) {
        return CORRELATE_STEPS - 1;
    }
    return steps > 0 ? (unsigned)steps : 0;
}

ALWAYS_INLINE void add_at(struct correlate_sites *sites, uint32_t row, enum correlate_series series,
                          double time, double value) {
    steps_add(&sites->points, &sites->rows[row].steps, series, step_of(sites, time), value);
}

static void add_to_estimate(struct correlate_estimate *sums, const struct correlate_block *block) {
    sums->bytes += block->bytes;
    sums->count += block->weight;
    sums->samples++;
    sums->sampled_bytes += block->size;
    sums->variance += block->size * block->size * block->weight * (block->weight - 1);
}

static struct correlate_cell *new_cell(struct correlate_cells *table, uint32_t site, uint32_t key,
                                       uint32_t *first) {
    struct correlate_cell *cells =
        array_reserve(table->cells, table->count, &table->capacity, sizeof *cells);
    table->cells = cells != NULL ? cells : table->cells;
    table->index = table->index != NULL ? table->index : calloc(1, sizeof *table->index);
    struct key_entry entry = {.first = site, .second = key, .value = (uint32_t)table->count};
    if (cells == NULL || table->index == NULL || !key_add(table->index, entry)) {
        return NULL;
    }
    cells[table->count] = (struct correlate_cell){.next = *first, .key = key};
    *first = (uint32_t)++table->count;
    return &cells[*first - 1];
}

static bool add_to_cell(struct correlate_sites *sites, enum correlate_table which, uint32_t key,
                        const struct correlate_block *block) {
    struct correlate_cells *table = &sites->tables[which];
    uint32_t *first = &sites->rows[block->site].first_cells[which];
    const struct key_entry *known =
        table->index != NULL ? key_find(table->index, block->site, key) : NULL;
    struct correlate_cell *cell =
        known != NULL ? &table->cells[known->value] : new_cell(table, block->site, key, first);
    if (cell != NULL) {
        cell->count += block->weight;
        cell->bytes += block->bytes;
    }
    return cell != NULL;
}

static bool add_to_size_class(struct correlate_sites *sites, const struct correlate_block *block) {
    uint32_t highest_bit = 63 - (uint32_t)__builtin_clzll((uint64_t)block->size);
    return add_to_cell(sites, CORRELATE_SIZE_CLASSES, highest_bit, block);
}

static bool keep_counted(struct correlate_sites *sites, const struct correlate_block *block) {
    struct correlate_block *counted = array_reserve(sites->counted, sites->counted_count,
                                                    &sites->counted_capacity, sizeof *counted);
    if (counted != NULL) {
        sites->counted = counted;
        counted[sites->counted_count++] = *block;
    }
    return counted != NULL;
}

static bool count_in_view(struct correlate_sites *sites, const struct correlate_block *block) {
    return add_to_size_class(sites, block) && (!sites->keeps_counted || keep_counted(sites, block));
}

bool sites_count_allocation(struct correlate_sites *sites, const struct correlate_block *block) {
    add_to_estimate(&sites->rows[block->site].allocated, block);
    add_at(sites, block->site, CORRELATE_ALLOCATED, block->born, block->bytes);
    return !sites->counts_allocated || count_in_view(sites, block);
}

void sites_count_free(struct correlate_sites *sites, const struct correlate_block *block,
                      double time, bool by_cleaner, struct collection last) {
    struct correlate_row *site = &sites->rows[block->site];
    struct correlate_frees *frees = &site->frees;
    double life = time > block->born ? time - block->born : 0;
    bool after_collection = last.time > block->born;
    add_at(sites, block->site, CORRELATE_LARGEST_FREED, block->born, block->size);
    frees->freed_samples++;
    frees->held += block->bytes * life;
    frees->held_until_cleaned += by_cleaner ? block->bytes * life : 0;
    add_at(sites, block->site, CORRELATE_LIFETIMES, sites->begin + life, block->bytes);
    if ((by_cleaner || after_collection) && block->born > frees->youngest_collected) {
        frees->youngest_collected = block->born;
    }
    if (after_collection) {
        frees->freed_after_collection++;
        frees->freed_promptly += time <= last.prompt_until;
        frees->freeing_collections += site->last_freeing_collection != last.time;
        site->last_freeing_collection = last.time;
    }
}

void sites_change_live(struct correlate_sites *sites, uint32_t site, double time, double bytes) {
    add_at(sites, site, CORRELATE_LIVE, time, bytes);
}

void sites_end_life(struct correlate_sites *sites, const struct correlate_block *block,
                    double time) {
    double life = time - block->born;
    bool is_brief = life >= 0 && life < sites->step;
    sites_change_live(sites, block->site, is_brief ? block->born : time, -block->bytes);
    if (is_brief) {
        size_t first = step_of(sites, block->born);
        double in_first = sites->begin + sites->step * (double)(first + 1) - block->born;
        in_first = in_first > 0 && in_first < life ? in_first : life;
        const enum correlate_series brief = CORRELATE_BRIEF_BYTE_SECONDS;
        add_at(sites, block->site, brief, block->born, block->bytes * in_first);
        add_at(sites, block->site, brief, time, block->bytes * (life - in_first));
    }
}

static void clear_cells(struct correlate_sites *sites, enum correlate_table which) {
    struct correlate_cells *table = &sites->tables[which];
    for (size_t row = 0; row < sites->count; row++) {
        sites->rows[row].first_cells[which] = 0;
    }
    if (table->index != NULL) {
        key_table_clear(table->index);
    }
    free(table->index);
    free(table->cells);
    *table = (struct correlate_cells){0};
}

void sites_forget_live(struct correlate_sites *sites) {
    for (size_t row = 0; row < sites->count; row++) {
        struct correlate_row *site = &sites->rows[row];
        site->live = (struct correlate_estimate){0};
        site->byte_seconds = 0;
        steps_reset(&sites->points, &site->steps, CORRELATE_COUNTED);
        steps_reset(&sites->points, &site->steps, CORRELATE_LARGEST_LIVE);
    }
    clear_cells(sites, CORRELATE_THREADS);
    if (!sites->counts_allocated) {
        clear_cells(sites, CORRELATE_SIZE_CLASSES);
        sites->counted_count = 0;
    }
}

bool sites_count_live(struct correlate_sites *sites, const struct correlate_block *block,
                      double moment) {
    struct correlate_row *site = &sites->rows[block->site];
    add_at(sites, block->site, CORRELATE_LARGEST_LIVE, block->born, block->size);
    add_to_estimate(&site->live, block);
    site->byte_seconds += moment > block->born ? block->bytes * (moment - block->born) : 0;
    add_at(sites, block->site, CORRELATE_COUNTED, block->born, block->bytes);
    return add_to_cell(sites, CORRELATE_THREADS, block->thread, block) &&
           (sites->counts_allocated || count_in_view(sites, block));
}

// An event can be stamped just after its chunk's end. It belongs to the last step.
static void end_after(double *steps, size_t count) {
    for (size_t step = count; step < CORRELATE_STEPS; step++) {
        steps[count - 1] += steps[step];
    }
}

static void add_estimates(struct correlate_estimate *sums, const struct correlate_estimate *more) {
    sums->bytes += more->bytes;
    sums->count += more->count;
    sums->samples += more->samples;
    sums->sampled_bytes += more->sampled_bytes;
    sums->variance += more->variance;
}

static void add_frees(struct correlate_frees *sums, const struct correlate_frees *more) {
    sums->freed_samples += more->freed_samples;
    sums->freed_after_collection += more->freed_after_collection;
    sums->freed_promptly += more->freed_promptly;
    sums->freeing_collections += more->freeing_collections;
    sums->held += more->held;
    sums->held_until_cleaned += more->held_until_cleaned;
    sums->unseen_frees += more->unseen_frees;
    if (more->youngest_collected > sums->youngest_collected) {
        sums->youngest_collected = more->youngest_collected;
    }
}

size_t correlate_sites_read(const struct correlate_sites *sites, const uint32_t *rows, size_t count,
                            size_t steps, struct correlate_site *site) {
    double every[CORRELATE_SERIES * CORRELATE_STEPS] = {0};
    *site = (struct correlate_site){0};
    size_t counting = 0;
    for (size_t index = 0; index < count; index++) {
        const struct correlate_row *row = &sites->rows[rows[index]];
        add_estimates(&site->allocated, &row->allocated);
        add_estimates(&site->live, &row->live);
        add_frees(&site->frees, &row->frees);
        counting += (sites->counts_allocated ? row->allocated.bytes : row->live.bytes) > 0;
        site->byte_seconds += row->byte_seconds;
        steps_read(&sites->points, &row->steps, every);
    }
    const double (*series)[CORRELATE_STEPS] = (void *)every;
    const size_t counted = sites->counts_allocated ? CORRELATE_ALLOCATED : CORRELATE_COUNTED;
    for (size_t step = 0; step < CORRELATE_STEPS; step++) {
        site->live_steps[step] = series[CORRELATE_LIVE][step];
        site->lifetimes[step] = series[CORRELATE_LIFETIMES][step];
        site->allocated_steps[step] = series[CORRELATE_ALLOCATED][step];
        site->counted_steps[step] = series[counted][step];
        site->largest_sizes[step] = series[CORRELATE_LARGEST_FREED][step];
        steps_join(&site->largest_sizes[step], CORRELATE_LARGEST_LIVE,
                   series[CORRELATE_LARGEST_LIVE][step]);
    }
    end_after(site->live_steps, steps);
    end_after(site->allocated_steps, steps);
    end_after(site->counted_steps, steps);
    for (size_t step = 1; step < steps; step++) {
        site->live_steps[step] += site->live_steps[step - 1];
    }
    for (size_t step = 0; step + 1 < steps; step++) { // The last stays what is really left.
        site->live_steps[step] += series[CORRELATE_BRIEF_BYTE_SECONDS][step] / sites->step;
    }
    return counting;
}

void correlate_counted_read(const struct correlate_sites *sites, const uint32_t *rows, size_t count,
                            size_t steps, double *figures) {
    for (size_t index = 0; index < count; index++) {
        double every[CORRELATE_SERIES][CORRELATE_STEPS] = {0};
        steps_read(&sites->points, &sites->rows[rows[index]].steps, (double *)every);
        double *counted = every[sites->counts_allocated ? CORRELATE_ALLOCATED : CORRELATE_COUNTED];
        end_after(counted, steps);
        memcpy(&figures[index * steps], counted, steps * sizeof *figures);
    }
}

size_t correlate_cells_read(const struct correlate_sites *sites, enum correlate_table table,
                            const uint32_t *rows, size_t count, uint32_t *places,
                            struct correlate_cell *sums) {
    const struct correlate_cell *cells = sites->tables[table].cells;
    uint32_t found = 0;
    for (size_t index = 0; index < count; index++) {
        for (uint32_t link = sites->rows[rows[index]].first_cells[table]; link != 0;
             link = cells[link - 1].next) {
            const struct correlate_cell *cell = &cells[link - 1];
            if (places[cell->key] == 0) {
                sums[found] = (struct correlate_cell){.key = cell->key};
                places[cell->key] = ++found;
            }
            sums[places[cell->key] - 1].count += cell->count;
            sums[places[cell->key] - 1].bytes += cell->bytes;
        }
    }
    for (uint32_t index = 0; index < found; index++) {
        places[sums[index].key] = 0;
    }
    return found;
}

void sites_clear(struct correlate_sites *sites) {
    clear_cells(sites, CORRELATE_SIZE_CLASSES);
    clear_cells(sites, CORRELATE_THREADS);
    for (size_t row = 0; row < sites->count; row++) {
        free(sites->rows[row].steps.every);
    }
    free(sites->rows);
    free(sites->counted);
    jfr_list_free(&sites->points.points);
    *sites = (struct correlate_sites){0};
}
