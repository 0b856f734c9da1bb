#include "output/chunk.h"

#include "base/clock.h"
#include "output/destination.h"
#include "output/pool.h"
#include "schema.h"

#include <errno.h>
#include <string.h>

enum {
    SPILL_SIZE = 768 << 10,
    MAJOR_VERSION = 2,
    MINOR_VERSION = 0
};

// Offsets count from the chunk's start.
static struct {
    _Alignas(CACHE_LINE) struct buffer pending; // Apart from what hooks read.
    uint64_t place_in_file;
    uint64_t committed;
    uint64_t written;
    int64_t last_checkpoint;
    int64_t start_ticks;
    int error;
} chunk;

struct buffer *chunk_events(void) {
    return &chunk.pending;
}

void chunk_begin(int64_t start_ticks, bool in_new_file) {
    static const uint8_t room_for_header[CHUNK_HEADER_SIZE];
    chunk.place_in_file = in_new_file ? 0 : chunk_file_size();
    chunk.committed = 0;
    chunk.written = 0;
    chunk.last_checkpoint = 0;
    chunk.start_ticks = start_ticks;
    pool_begin_chunk();
    buffer_bytes(&chunk.pending, room_for_header, sizeof room_for_header);
    buffer_bytes(&chunk.pending, schema_metadata, schema_metadata_size);
}

static void put_big_endian(uint8_t *at, uint64_t value, size_t size) {
    for (size_t i = 0; i < size; i++) {
        at[i] = (uint8_t)(value >> 8 * (size - 1 - i));
    }
}

static void put_long(uint8_t *at, int64_t value) {
    put_big_endian(at, (uint64_t)value, sizeof value);
}

static void fill_header(uint8_t *header, int64_t end_ticks, bool is_last) {
    memset(header, 0, CHUNK_HEADER_SIZE);
    memcpy(header + CHUNK_MAGIC_OFFSET, "FLR", sizeof "FLR");
    put_big_endian(header + CHUNK_MAJOR_OFFSET, MAJOR_VERSION, sizeof(uint16_t));
    put_big_endian(header + CHUNK_MINOR_OFFSET, MINOR_VERSION, sizeof(uint16_t));
    put_long(header + CHUNK_SIZE_OFFSET, (int64_t)(chunk.written + chunk.pending.size));
    put_long(header + CHUNK_CHECKPOINT_OFFSET, chunk.last_checkpoint);
    put_long(header + CHUNK_METADATA_OFFSET, CHUNK_HEADER_SIZE);
    put_long(header + CHUNK_START_NANOS_OFFSET, clock_start_epoch_nanos() + chunk.start_ticks);
    put_long(header + CHUNK_DURATION_NANOS_OFFSET, end_ticks - chunk.start_ticks);
    put_long(header + CHUNK_START_TICKS_OFFSET, chunk.start_ticks);
    put_long(header + CHUNK_TICKS_PER_SECOND_OFFSET, SECOND);
    header[CHUNK_FLAGS_OFFSET] =
        CHUNK_FLAG_COMPRESSED_INTEGERS | (is_last ? CHUNK_FLAG_LAST_CHUNK : 0);
}

static void write_at(uint64_t offset, const void *bytes, size_t size) {
    if (chunk.error == 0) {
        bool is_whole = !chunk.pending.overflowed && !pool_overflowed();
        chunk.error =
            is_whole ? destination_write(chunk.place_in_file + offset, bytes, size) : ENOMEM;
        if (chunk.error != 0) {
            destination_truncate(chunk_file_size());
        }
    }
}

static void write_pending(void) {
    write_at(chunk.written, chunk.pending.bytes, chunk.pending.size);
    chunk.written += chunk.pending.size;
    chunk.pending.size = 0;
}

void chunk_spill(void) {
    if (chunk.pending.size >= SPILL_SIZE && chunk.committed > 0) {
        write_pending();
    }
}

static void add_checkpoints(void) {
    while (pool_has_unwritten() || chunk.last_checkpoint == 0) {
        int64_t base = (int64_t)chunk.written;
        int64_t previous =
            chunk.last_checkpoint != 0 ? chunk.last_checkpoint - base : POOL_FIRST_CHECKPOINT;
        chunk.last_checkpoint = base + pool_write_checkpoint(&chunk.pending, previous);
        chunk_spill();
    }
}

void chunk_commit(int64_t end_ticks, bool is_last) {
    add_checkpoints();
    uint8_t header[CHUNK_HEADER_SIZE];
    fill_header(header, end_ticks, is_last);
    bool opens_chunk = chunk.committed == 0;
    if (opens_chunk && !chunk.pending.overflowed) {
        memcpy(chunk.pending.bytes, header, sizeof header);
    }
    write_pending();
    if (!opens_chunk) {
        write_at(0, header, sizeof header);
    }
    if (chunk.error == 0) {
        chunk.committed = chunk.written;
    }
}

uint64_t chunk_size(void) {
    return chunk.committed;
}

uint64_t chunk_file_size(void) {
    return chunk.place_in_file + chunk.committed;
}

int chunk_error(void) {
    return chunk.error;
}

void chunk_close(void) {
    buffer_free(&chunk.pending);
    memset(&chunk, 0, sizeof chunk);
    pool_close();
}
