#include "hotspot/local_references.h"

#include "base/notice.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/metadata.h"
#include "hotspot/structs.h"

enum {
    // 2,048 references. JNI promises 16, and the JVM reuses the places of those that are deleted.
    MANY_BLOCKS = 64
};

static atomic_bool has_noticed;

void local_references_start(void) {
    has_noticed = false;
}

// The places come first in a block, and the count of the used ones follows them.
static bool is_full(uintptr_t block) {
    return metadata_readable(block, layout.handle_block.next + 2 * WORD) &&
           load_i32(block + layout.handle_block.used) == layout.handle_block.used / WORD;
}

void java_walk_check_local_references(const struct java_walk *walk) {
    if (!walk->call_wrapper || (layout.handle_block.used | layout.handle_block.next) < 0 ||
        atomic_load_explicit(&has_noticed, memory_order_relaxed)) {
        return;
    }
    // A call into Java puts its caller's list of blocks aside, in the word after the thread.
    uintptr_t block = read_log_read(walk->read_log, walk->call_wrapper + WORD);
    if (metadata_readable(block, layout.handle_block.next + 2 * WORD)) {
        // This word names the last block, so a longer list leads to another walk.
        read_log_read(walk->read_log, block + layout.handle_block.next + WORD);
    }
    int count = 0;
    for (; count < MANY_BLOCKS && is_full(block); count++) {
        block = load_word(block + layout.handle_block.next);
    }
    if (count == MANY_BLOCKS && !atomic_exchange(&has_noticed, true)) {
        notice_raise("local-references",
                     "A native thread that is attached to the JVM has piled up thousands of JNI "
                     "local references. No collection frees the objects that they refer to.");
    }
}
