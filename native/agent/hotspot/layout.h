// Where this JVM keeps what a walk reads: the one place for differences between versions.
// Written once, before vm_is_ready says so; from then on any thread reads it, also inside a hook.
#pragma once

#include "base/compiler.h"

#include <stdbool.h>
#include <stdint.h>

// Where a part of a compiled method starts: `base` is the offset of a field that points to the
// part or to a block that holds it, and `offset` that of a field that says how far in it is.
// With a VM_ABSENT base, the block is the compiled method itself.
struct section {
    int32_t base, offset;
    int32_t extra_offset; // Of a 16-bit field that is added as well.
};

// int32_t members are offsets and sizes in bytes, or VM_ABSENT. uintptr_t members are the
// addresses of static fields.
struct vm_layout {
    struct {
        int32_t anchor, stack_base, stack_size, state, terminated, os_thread, pthread_id;
        int32_t deoptimizing, object, virtual_object;
        int32_t in_java, running, exiting; // Values of `state` and of `terminated`.
    } thread;
    struct {
        int32_t sp, pc, fp, size, in_call_wrapper;
    } anchor;
    struct {
        int32_t used, next; // VM_ABSENT where the tables do not list them.
    } handle_block;
    struct {
        int32_t sender_sp, method, locals, bcp, call_wrapper; // In words, from the frame pointer.
    } slot;
    struct {
        uintptr_t call_stub_return, interpreter, heap, heaps;
        int32_t queue_start, queue_size, list_length, list_items;
        int32_t memory, segment_map, segment_shift, space_start, space_committed, space_end;
        int32_t block_header_size, block_length, block_used;
    } code;
    struct {
        int32_t name, frame_size, runtime_header_size, upcall_data;
    } blob;
    struct {
        int32_t method, compile_id, original_pc;
        int32_t flags, stubs; // VM_ABSENT unless the JVM has value classes.
        struct section code, deopt_handler, deopt_mh_handler;
        struct section metadata, scopes, pcs, pcs_end;
        int32_t pc_size, pc_offset, pc_scope;
    } nmethod;
    struct {
        int32_t constant_part, access_flags;
    } method;
    struct {
        int32_t pool, words, flags, code_size, name, descriptor, size;
        int32_t has_lines; // A bit of `flags`.
    } const_method;
    struct {
        int32_t holder, size;
    } pool;
    struct {
        int32_t name, access_flags;
        int32_t mirror; // No walk needs it, so it may be VM_ABSENT.
    } klass;
    struct {
        int32_t length, text;
    } symbol;
    struct {
        uintptr_t instance;
        int32_t collections, is_collecting, start, words;
    } heap;
    struct {
        uintptr_t start, end; // 0 where the tables do not list them, as on JDK 8 and 11.
    } archive;
    bool numbers_avoid_zero; // See hotspot/stream.h.
};

extern INTERNAL struct vm_layout layout;

// NULL, or the name of something that a walk needs and this JVM does not describe.
const char *layout_read(void);
