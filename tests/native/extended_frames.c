// Walks a hand-built stack with a frame that was extended to unpack value objects. The code cache's
// decoder is replaced by a table, so the walk and the choice of the frame's size are what is
// tested.
#include "hotspot/anchor.h"
#include "hotspot/check.h"
#include "hotspot/compiled.h"
#include "hotspot/extension.h"
#include "hotspot/interpreted.h"
#include "hotspot/structs.h"

#include <assert.h>

enum {
    FRAME_WORDS = 6,
    ADDED_WORDS = 4,
    FRAME_SIZE = FRAME_WORDS * WORD,
    FLAG = 0x10
};

// Return addresses, as positions in `code`. Each is also the frame that stands for it.
enum {
    IN_CALLEE = 1,
    IN_CALLER,
    IN_EARLIER_CALLER
};

static struct {
    uint32_t stubs;
    uint8_t flags;
    uint8_t code[32];
} method = {.stubs = sizeof method};

static struct compiled_entry no_entries[COMPILED_WAYS << COMPILED_SET_BITS];
struct compiled_entry *compiled_cache = no_entries;
struct interpreted_entry *interpreted_cache;
uintptr_t vm_safepoint_counter;
struct vm_layout layout;
struct code_range code_cache;
static int failed_checks;

bool vm_check(enum vm_check check, bool passed) {
    failed_checks += !passed && check == CHECK_FRAME_SIZE;
    return passed;
}

static enum extension extension(void) {
    return extension_of((uintptr_t)&method, (uintptr_t)method.code, FRAME_SIZE);
}

struct code_position compiled_decode(uintptr_t pc, struct frames *frames) {
    constant_ref frame = (constant_ref)(pc - (uintptr_t)method.code);
    frames_add(frames, frame);
    bool is_extensible = frame == IN_CALLEE && extension() == EXTENSION_POSSIBLE;
    return (struct code_position){is_extensible ? CODE_EXTENSIBLE : CODE_JAVA, FRAME_SIZE};
}

// The frame after the callee's, or 0.
static constant_ref caller_found(uintptr_t stored_size) {
    uintptr_t stack[32] = {0};
    stack[FRAME_WORDS - 3] = stored_size;
    stack[FRAME_WORDS - 1] = (uintptr_t)&method.code[IN_EARLIER_CALLER];
    stack[FRAME_WORDS + ADDED_WORDS - 1] = (uintptr_t)&method.code[IN_CALLER];
    struct java_walk walk = {.at = {(uintptr_t)&method.code[IN_CALLEE], (uintptr_t)stack, 0},
                             .stack_low = (uintptr_t)stack,
                             .stack_high = (uintptr_t)stack + sizeof stack};
    constant_ref refs[8 + FRAMES_SLACK] = {0};
    struct frames frames = {.refs = refs, .limit = 8};
    java_walk_run(&walk, &frames);
    return frames.count > 1 ? refs[1] : 0;
}

int main(void) {
    static const uintptr_t no_interpreter = 0;
    static const uintptr_t call_stub = 1;
    layout.code.interpreter = (uintptr_t)&no_interpreter;
    layout.code.call_stub_return = (uintptr_t)&call_stub;
    layout.nmethod.flags = sizeof method.stubs;
    code_cache = (struct code_range){(uintptr_t)method.code, sizeof method.code};
    assert(extension() == EXTENSION_NEVER);

    method.flags = FLAG;
#if defined(__x86_64__)
    assert(extension() == EXTENSION_UNKNOWN && failed_checks == 1);
    memcpy(method.code + 8, "\x48\xc7\x44\x24\x18\x20\0\0\0", 9); // movq $32, 24(%rsp)
    method.flags = 0;
    assert(extension() == EXTENSION_UNKNOWN && failed_checks == 2);
    method.flags = FLAG;
    failed_checks = 0;
#endif
    assert(caller_found((FRAME_WORDS + ADDED_WORDS - LINK_WORDS) * WORD) == IN_CALLER);
    assert(caller_found((FRAME_WORDS - LINK_WORDS) * WORD) == IN_EARLIER_CALLER);
    assert(failed_checks == 0);
    assert(caller_found(WORD) == 0 && failed_checks == 1);

    layout.nmethod.flags = VM_ABSENT;
    assert(extension() == EXTENSION_NEVER);
    return 0;
}
