// What a correlation sums up for each site.
#include "correlate_sites.h"

#include <stdlib.h>
#include <string.h>

#include "correlate_table.h"

static const double SHORTEST_STEP = 1e-6;
static const double ROUNDING = 1e-9;

bool correlate_sites_add(struct correlate_sites *sites) {
    struct correlate_site *rows =
        array_reserve(sites->rows, sites->count, &sites->capacity, sizeof *rows);
    if (rows == NULL) {
        return false;
    }
    sites->rows = rows;
    memset(&rows[sites->count++], 0, sizeof *rows);
    return true;
}

static void join_pairs(double *steps) {
    for (size_t step = 0; step < CORRELATE_STEPS; step++) {
        steps[step] = 2 * step < CORRELATE_STEPS ? steps[2 * step] + steps[2 * step + 1] : 0;
    }
}

static void keep_larger_of_pairs(double *steps) {
    for (size_t step = 0; step < CORRELATE_STEPS; step += 2) {
        steps[step] = steps[step] > steps[step + 1] ? steps[step] : steps[step + 1];
        steps[step + 1] = 0;
    }
    join_pairs(steps);
}

void correlate_sites_cover(struct correlate_sites *sites, double seconds) {
    if (sites->count == 0) {
        double step = seconds / CORRELATE_STEPS;
        sites->step = step > SHORTEST_STEP ? step : SHORTEST_STEP;
    }
    while (sites->step * CORRELATE_STEPS < seconds * (1 - ROUNDING)) {
        sites->step *= 2;
        for (size_t row = 0; row < sites->count; row++) {
            join_pairs(sites->rows[row].live_steps);
            join_pairs(sites->rows[row].brief_byte_seconds);
            join_pairs(sites->rows[row].lifetimes);
            join_pairs(sites->rows[row].allocated_steps);
            keep_larger_of_pairs(sites->rows[row].largest_sizes);
        }
    }
}

static size_t step_of(const struct correlate_sites *sites, double time) {
    double steps = (time - sites->begin) / sites->step;
    if (steps >= CORRELATE_STEPS) {
        return CORRELATE_STEPS - 1;
    }
    return steps > 0 ? (size_t)steps : 0;
}

static void add_to_estimate(struct correlate_estimate *sums, const struct correlate_block *block) {
    sums->bytes += block->bytes;
    sums->count += block->weight;
    sums->samples++;
    sums->sampled_bytes += block->size;
    sums->variance += block->size * block->size * block->weight * (block->weight - 1);
}

static struct correlate_cell *new_cell(struct correlate_cells *table, uint32_t site, uint32_t key) {
    struct correlate_cell *cells =
        array_reserve(table->cells, table->count, &table->capacity, sizeof *cells);
    table->cells = cells != NULL ? cells : table->cells;
    table->index = table->index != NULL ? table->index : calloc(1, sizeof *table->index);
    struct key_entry entry = {.first = site, .second = key, .value = (uint32_t)table->count};
    if (cells == NULL || table->index == NULL || !key_add(table->index, entry)) {
        return NULL;
    }
    cells[table->count] = (struct correlate_cell){.site = site, .key = key};
    return &cells[table->count++];
}

static bool add_to_cell(struct correlate_cells *table, uint32_t key,
                        const struct correlate_block *block) {
    const struct key_entry *known =
        table->index != NULL ? key_find(table->index, block->site, key) : NULL;
    struct correlate_cell *cell =
        known != NULL ? &table->cells[known->value] : new_cell(table, block->site, key);
    if (cell != NULL) {
        cell->count += block->weight;
        cell->bytes += block->bytes;
    }
    return cell != NULL;
}

static bool add_to_size_class(struct correlate_sites *sites, const struct correlate_block *block) {
    uint32_t highest_bit = 63 - (uint32_t)__builtin_clzll((uint64_t)block->size);
    return add_to_cell(&sites->size_classes, highest_bit, block);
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

static void keep_larger(double *largest, double size) {
    *largest = size > *largest ? size : *largest;
}

bool sites_count_allocation(struct correlate_sites *sites, const struct correlate_block *block) {
    struct correlate_site *site = &sites->rows[block->site];
    add_to_estimate(&site->allocated, block);
    site->allocated_steps[step_of(sites, block->born)] += block->bytes;
    return !sites->counts_allocated || count_in_view(sites, block);
}

void sites_count_free(struct correlate_sites *sites, const struct correlate_block *block,
                      double time, bool by_cleaner, struct collection last) {
    struct correlate_site *site = &sites->rows[block->site];
    struct correlate_frees *frees = &site->frees;
    double life = time > block->born ? time - block->born : 0;
    bool after_collection = last.time > block->born;
    keep_larger(&site->largest_sizes[step_of(sites, block->born)], block->size);
    frees->freed_samples++;
    frees->held += block->bytes * life;
    frees->held_until_cleaned += by_cleaner ? block->bytes * life : 0;
    site->lifetimes[step_of(sites, sites->begin + life)] += block->bytes;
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
    sites->rows[site].live_steps[step_of(sites, time)] += bytes;
}

void sites_end_life(struct correlate_sites *sites, const struct correlate_block *block,
                    double time) {
    double life = time - block->born;
    bool is_brief = life >= 0 && life < sites->step;
    sites_change_live(sites, block->site, is_brief ? block->born : time, -block->bytes);
    if (is_brief) {
        struct correlate_site *site = &sites->rows[block->site];
        size_t first = step_of(sites, block->born);
        double in_first = sites->begin + sites->step * (double)(first + 1) - block->born;
        in_first = in_first > 0 && in_first < life ? in_first : life;
        site->brief_byte_seconds[first] += block->bytes * in_first;
        site->brief_byte_seconds[step_of(sites, time)] += block->bytes * (life - in_first);
    }
}

static void clear_cells(struct correlate_cells *table) {
    if (table->index != NULL) {
        key_table_clear(table->index);
    }
    free(table->index);
    free(table->cells);
    *table = (struct correlate_cells){0};
}

bool sites_forget_live(struct correlate_sites *sites) {
    for (size_t row = 0; row < sites->count; row++) {
        struct correlate_site *site = &sites->rows[row];
        site->live = (struct correlate_estimate){0};
        site->byte_seconds = 0;
        memset(site->counted_steps, 0, sizeof site->counted_steps);
    }
    clear_cells(&sites->threads);
    if (!sites->counts_allocated) {
        clear_cells(&sites->size_classes);
        sites->counted_count = 0;
    }
    free(sites->largest_live);
    sites->largest_live = calloc(sites->count + 1, CORRELATE_STEPS * sizeof(double));
    return sites->largest_live != NULL;
}

bool sites_count_live(struct correlate_sites *sites, const struct correlate_block *block,
                      double moment) {
    struct correlate_site *site = &sites->rows[block->site];
    size_t step = step_of(sites, block->born);
    keep_larger(&sites->largest_live[(size_t)block->site * CORRELATE_STEPS + step], block->size);
    add_to_estimate(&site->live, block);
    site->byte_seconds += moment > block->born ? block->bytes * (moment - block->born) : 0;
    site->counted_steps[step] += block->bytes;
    return add_to_cell(&sites->threads, block->thread, block) &&
           (sites->counts_allocated || count_in_view(sites, block));
}

// An event can be stamped just after its chunk's end. It belongs to the last step.
static void end_after(double *steps, size_t count) {
    for (size_t step = count; step < CORRELATE_STEPS; step++) {
        steps[count - 1] += steps[step];
    }
}

void correlate_sites_read(const struct correlate_sites *sites, size_t row, size_t steps,
                          struct correlate_site *site) {
    *site = sites->rows[row];
    const double *largest_live = &sites->largest_live[row * CORRELATE_STEPS];
    for (size_t step = 0; site->live.samples > 0 && step < CORRELATE_STEPS; step++) {
        keep_larger(&site->largest_sizes[step], largest_live[step]);
    }
    if (sites->counts_allocated) {
        memcpy(site->counted_steps, site->allocated_steps, sizeof site->counted_steps);
    }
    end_after(site->live_steps, steps);
    end_after(site->allocated_steps, steps);
    end_after(site->counted_steps, steps);
    for (size_t step = 1; step < steps; step++) {
        site->live_steps[step] += site->live_steps[step - 1];
    }
    for (size_t step = 0; step + 1 < steps; step++) { // The last stays what is really left.
        site->live_steps[step] += site->brief_byte_seconds[step] / sites->step;
    }
}

void sites_clear(struct correlate_sites *sites) {
    clear_cells(&sites->size_classes);
    clear_cells(&sites->threads);
    free(sites->rows);
    free(sites->counted);
    free(sites->largest_live);
    *sites = (struct correlate_sites){0};
}
