#include "hotspot/blob.h"

#include "hotspot/check.h"
#include "hotspot/extension.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/method.h"
#include "hotspot/stream.h"
#include "hotspot/structs.h"

#include <string.h>

enum {
    NAME_LIMIT = 48,
    SCOPE_SIZE_LIMIT = 15, // The three numbers of a scope that are read.
    FRAME_WORDS_LIMIT = 1 << 20,
    NO_SCOPE = 0,
};

static bool name_holds(uintptr_t blob, const char *part) {
    uintptr_t name = load_word(blob + layout.blob.name);
    size_t length = 0;
    while (length < NAME_LIMIT && metadata_readable(name + length, 1) && load_u8(name + length)) {
        length++;
    }
    return length && memmem((const void *)name, length, part, strlen(part)) != NULL;
}

bool blob_is_method(uintptr_t blob) {
    uintptr_t name = load_word(blob + layout.blob.name);
    // Both names are among libjvm's other strings, so more follows them.
    return metadata_readable(name, sizeof "native nmethod") &&
           (strcmp((const char *)name, "nmethod") == 0 ||
            strcmp((const char *)name, "native nmethod") == 0);
}

static uintptr_t section_start(uintptr_t blob, struct section section) {
    uintptr_t start = section.base == VM_ABSENT ? blob : load_word(blob + section.base);
    if (section.offset != VM_ABSENT) {
        start += load_i32(blob + section.offset);
    }
    if (section.extra_offset != VM_ABSENT) {
        start += load_u16(blob + section.extra_offset);
    }
    return start;
}

// The compiler describes each call that it makes, sorted by return address. It leaves out the
// calls to those helpers of the JVM that never look at the stack.
static uint32_t find_scope(uintptr_t blob, uintptr_t pc) {
    uintptr_t first = section_start(blob, layout.nmethod.pcs);
    uintptr_t end = section_start(blob, layout.nmethod.pcs_end);
    if (end <= first || !metadata_readable(first, end - first)) {
        return NO_SCOPE;
    }
    int64_t wanted = (int64_t)(pc - section_start(blob, layout.nmethod.code));
    size_t low = 0;
    size_t high = (end - first) / layout.nmethod.pc_size;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        uintptr_t description = first + middle * layout.nmethod.pc_size;
        int32_t offset = load_i32(description + layout.nmethod.pc_offset);
        if (offset == wanted) {
            return load_u32(description + layout.nmethod.pc_scope);
        }
        if (offset < wanted) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return NO_SCOPE;
}

// A scope starts with its caller's scope, its method's number and its bytecode index. The last
// two count from 1. The outermost scope is of the method that was compiled, which checks the rest.
static bool add_scopes(uintptr_t blob, uint32_t scope, struct frames *frames) {
    uintptr_t scopes = section_start(blob, layout.nmethod.scopes);
    uintptr_t metadata = section_start(blob, layout.nmethod.metadata);
    while (scope != NO_SCOPE) {
        struct stream stream = {scopes + scope, scopes + scope + SCOPE_SIZE_LIMIT, false};
        while (stream.end > stream.at && !metadata_readable(stream.at, stream.end - stream.at)) {
            stream.end--;
        }
        uint32_t caller = stream_unsigned(&stream);
        uint32_t number = stream_unsigned(&stream);
        uint32_t bci_from_one = stream_unsigned(&stream);
        uintptr_t address = number ? metadata_pointer(slot(metadata, number - 1)) : 0;
        struct method method;
        if (stream.overran || caller >= scope || !method_read(&method, address) ||
            (caller == NO_SCOPE && address != load_word(blob + layout.nmethod.method)) ||
            bci_from_one > method.code_size) {
            return false;
        }
        // Index -1 is the entry of a synchronized method, which counts as its first line.
        int32_t bci = bci_from_one ? (int32_t)bci_from_one - 1 : 0;
        frames_add(frames, method_frame(&method, method_is_native(&method) ? NO_BYTECODE : bci,
                                        caller == NO_SCOPE ? FRAME_COMPILED : FRAME_INLINED));
        scope = caller;
    }
    return true;
}

static enum code_kind kind_of_frame(uintptr_t blob, uint32_t size) {
    enum extension extension = extension_of(blob, section_start(blob, layout.nmethod.code), size);
    if (extension == EXTENSION_UNKNOWN) {
        return CODE_UNKNOWN;
    }
    return extension == EXTENSION_POSSIBLE ? CODE_EXTENSIBLE : CODE_JAVA;
}

static enum code_kind decode_method(uintptr_t blob, uintptr_t pc, uint32_t size,
                                    struct frames *frames) {
    struct method method;
    uintptr_t address = load_word(blob + layout.nmethod.method);
    if (!address || !vm_check(CHECK_INLINED_METHODS, method_read(&method, address))) {
        return CODE_UNKNOWN;
    }
    if (method_is_native(&method) && name_holds(blob, "native")) {
        if (text_equals(method.name, "enterSpecial") &&
            text_equals(method.class_name, "jdk/internal/vm/Continuation")) {
            return CODE_CONTINUATION;
        }
        frames_add(frames, method_frame(&method, NO_BYTECODE, FRAME_COMPILED));
        return CODE_JAVA;
    }
    if (pc == section_start(blob, layout.nmethod.deopt_handler) ||
        pc == section_start(blob, layout.nmethod.deopt_mh_handler)) {
        return CODE_DEOPTIMIZED;
    }
    size_t before = frames->count;
    uint32_t scope = find_scope(blob, pc);
    enum code_kind kind = scope == NO_SCOPE ? CODE_UNKNOWN : kind_of_frame(blob, size);
    if (kind != CODE_UNKNOWN && vm_check(CHECK_INLINED_METHODS, add_scopes(blob, scope, frames))) {
        return kind;
    }
    frames->count = before;
    return CODE_UNKNOWN;
}

// 0 for a blob that has no frame. A frame holds at least a return address and a frame pointer.
static uint32_t frame_size(uintptr_t blob) {
    uint32_t words = load_u32(blob + layout.blob.frame_size);
    return words >= 2 && words < FRAME_WORDS_LIMIT ? words * WORD : 0;
}

struct code_position blob_decode(uintptr_t blob, uintptr_t pc, struct frames *frames) {
    struct code_position known = {CODE_UNKNOWN, frame_size(blob)};
    if (blob_is_method(blob)) {
        known.kind = known.offset ? decode_method(blob, pc, known.offset, frames) : CODE_UNKNOWN;
        if (known.kind == CODE_DEOPTIMIZED) {
            known.offset = load_u32(blob + layout.nmethod.original_pc);
        }
    } else if (name_holds(blob, "upcall_stub")) {
        known.kind = CODE_UPCALL;
    } else if (name_holds(blob, "g1_pre_barrier_slow") ||
               name_holds(blob, "g1_post_barrier_slow")) {
        known.kind = CODE_G1_BARRIER;
    } else if (known.offset) {
        known.kind = name_holds(blob, "nep_invoker") ? CODE_DOWNCALL : CODE_STUB;
    } else if (name_holds(blob, "(continuation")) {
        known.kind = CODE_RETURN_BARRIER;
    }
    return known;
}

struct code_position blob_add_outermost(uintptr_t blob, struct frames *frames) {
    struct method method;
    if (!blob || !blob_is_method(blob) || !frame_size(blob) ||
        !method_read(&method, load_word(blob + layout.nmethod.method))) {
        return (struct code_position){CODE_UNKNOWN, 0};
    }
    struct code_position known = {kind_of_frame(blob, frame_size(blob)), frame_size(blob)};
    if (known.kind != CODE_UNKNOWN) {
        frames_add(frames, method_frame(&method, NO_BYTECODE, FRAME_COMPILED));
    }
    return known;
}
