#include "hotspot/compiled.h"

#include "base/memory.h"
#include "hotspot/code_cache.h"

enum {
    TABLE_SIZE = (COMPILED_WAYS * sizeof(struct compiled_entry)) << COMPILED_SET_BITS
};

struct compiled_entry *compiled_cache;

bool compiled_start(void) {
    compiled_cache = memory_map(TABLE_SIZE);
    return compiled_cache != NULL;
}

void compiled_forget(void) {
    if (compiled_cache) {
        memory_discard(compiled_cache, TABLE_SIZE);
    }
}

void compiled_stop(void) {
    memory_unmap(compiled_cache);
    compiled_cache = NULL;
}

// The entry that this address has, or else an empty one, or else each in turn.
static struct compiled_entry *entry_for(uintptr_t pc) {
    struct compiled_entry *set = compiled_set(pc);
    for (int way = 0; way < COMPILED_WAYS; way++) {
        if (!set[way].pc || set[way].pc == pc) {
            return &set[way];
        }
    }
    unsigned writes = (sequence_read(&set[0].lock) + sequence_read(&set[1].lock)) / 2;
    return &set[writes % COMPILED_WAYS];
}

static struct code_identity identify(uintptr_t blob) {
    int32_t serial_at = blob_is_method(blob) ? layout.nmethod.compile_id : layout.blob.frame_size;
    uintptr_t block = blob - layout.code.block_header_size;
    return (struct code_identity){.blob = blob,
                                  .name = load_word(blob + layout.blob.name),
                                  .serial = load_u32(blob + serial_at),
                                  .serial_offset = (uint16_t)serial_at,
                                  .block_length = load_u16(block + layout.code.block_length)};
}

static void remember(uintptr_t blob, uintptr_t pc, struct code_position position,
                     const constant_ref *frames, size_t count) {
    struct code_identity identity = identify(blob);
    struct compiled_entry *entry = entry_for(pc);
    if (sequence_begin_write(&entry->lock)) {
        entry->count = (uint32_t)count;
        entry->pc = pc;
        entry->identity = identity;
        entry->position = position;
        memcpy(entry->frames, frames, count * sizeof *frames);
        sequence_end_write(&entry->lock);
    }
}

struct code_position compiled_decode(uintptr_t pc, struct frames *frames) {
    uintptr_t blob = code_cache_find(pc);
    if (!blob) {
        return (struct code_position){CODE_UNKNOWN, 0};
    }
    size_t before = frames->count;
    struct code_position position = blob_decode(blob, pc, frames);
    size_t count = frames->count - before;
    if (position.kind != CODE_UNKNOWN && count <= COMPILED_FRAME_LIMIT && !frames->incomplete &&
        !frames_overflowed(frames)) {
        remember(blob, pc, position, frames->refs + before, count);
    }
    return position;
}

void compiled_note(struct read_log *read_log, uintptr_t pc, enum code_kind kind) {
    bool is_plain = kind == CODE_JAVA || kind == CODE_STUB || kind == CODE_DOWNCALL;
    uintptr_t blob = read_log->is_whole && is_plain ? code_cache_find(pc) : 0;
    if (!blob) {
        read_log_abandon(read_log);
        return;
    }
    for (uintptr_t header = blob - layout.code.block_header_size; header < blob; header += WORD) {
        read_log_read(read_log, header);
    }
    read_log_read(read_log, blob + layout.blob.name);
    read_log_read(read_log, blob + identify(blob).serial_offset);
}
