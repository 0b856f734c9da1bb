#include "allocations/blocks.h"

#include "allocations/rate.h"
#include "functions/selection.h"
#include "schema.h"

static void write_malloc(struct buffer *out, const struct resource_event *block) {
    emit_malloc(out, &(struct malloc_event){
                         .start_time = block->time,
                         .event_thread = block->thread,
                         .stack_trace = block->stack,
                         .address = block->key,
                         .size = block->size,
                         .weight = block->weight,
                         .estimated_size = block->estimated_size,
                     });
    if (block->inherited_size > 0) {
        emit_inherited(out,
                       &(struct inherited_event){block->time, block->key, block->inherited_size});
    }
}

static void write_free(struct buffer *out, const struct resource_event *block) {
    emit_free(out, &(struct free_event){
                       .start_time = block->time,
                       .event_thread = block->thread,
                       .address = block->key,
                   });
}

static void write_live_block(struct buffer *out, const struct resource_event *block) {
    emit_live_block(out, &(struct live_block_event){
                             .start_time = block->time,
                             .event_thread = block->thread,
                             .stack_trace = block->stack,
                             .address = block->key,
                             .size = block->size,
                             .weight = block->weight,
                             .estimated_size = block->estimated_size,
                             .allocation_time = block->taken_at,
                             .inherited_size = block->inherited_size,
                         });
}

static bool admits(const struct taking *block) {
    bool is_selected = selection_admits(block->function, block->size);
    rate_count_sample(block->weight, is_selected);
    return is_selected;
}

struct resource malloc_blocks = {
    .write_taken = write_malloc,
    .write_given_back = write_free,
    .write_carried = write_live_block,
    .admits = admits,
    .is_malloc = true,
};
