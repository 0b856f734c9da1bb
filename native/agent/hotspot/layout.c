#include "hotspot/layout.h"

#include "hotspot/load.h"
#include "hotspot/structs.h"

#include <stddef.h>

struct vm_layout layout;

static const char *first_missing;

static void require(bool present, const char *names) {
    if (!present && !first_missing) {
        first_missing = names;
    }
}

static int32_t field(const char *names) {
    int32_t offset = vm_field_offset(names);
    require(offset != VM_ABSENT, names);
    return offset;
}

static uintptr_t static_field(const char *names) {
    uintptr_t address = vm_static_field(names);
    require(address != 0, names);
    return address;
}

static int32_t type_size(const char *names) {
    int32_t size = vm_type_size(names);
    require(size != VM_ABSENT, names);
    return size;
}

static int32_t constant(const char *names) {
    int64_t value = vm_constant(names, INT64_MIN);
    require(value != INT64_MIN, names);
    return (int32_t)value;
}

static void read_threads(void) {
    layout.thread.anchor = field("JavaThread::_anchor");
    layout.thread.stack_base = field("JavaThread::_stack_base|Thread::_stack_base");
    layout.thread.stack_size = field("JavaThread::_stack_size|Thread::_stack_size");
    layout.thread.state = field("JavaThread::_thread_state");
    layout.thread.os_thread = field("JavaThread::_osthread|Thread::_osthread");
    layout.thread.pthread_id = field("OSThread::_pthread_id");
    layout.thread.deoptimizing = field("JavaThread::_vframe_array_head");
    layout.thread.object = field("JavaThread::_threadObj");
    layout.thread.virtual_object = vm_field_offset("JavaThread::_vthread");
    layout.thread.in_java = constant("_thread_in_Java");

    // JDK 8 has this field and these values too, but does not list them.
    layout.thread.running = (int32_t)vm_constant("JavaThread::_not_terminated", 0xdeab);
    layout.thread.exiting = (int32_t)vm_constant("JavaThread::_thread_exiting", 0xdeac);
    layout.thread.terminated = vm_field_offset("JavaThread::_terminated");
    if (layout.thread.terminated == VM_ABSENT) {
        layout.thread.terminated = field("JavaThread::_saved_exception_pc") + WORD;
    }

    layout.anchor.sp = field("JavaFrameAnchor::_last_Java_sp");
    layout.anchor.pc = field("JavaFrameAnchor::_last_Java_pc");
    layout.anchor.fp = field("JavaFrameAnchor::_last_Java_fp");
    layout.anchor.size = type_size("JavaFrameAnchor");
    layout.anchor.in_call_wrapper = field("JavaCallWrapper::_anchor");
    layout.handle_block.used = vm_field_offset("JNIHandleBlock::_top");
    layout.handle_block.next = vm_field_offset("JNIHandleBlock::_next");
}

// The tables list only the first slots of an interpreter frame. JDK 9, which split the code cache
// into heaps, also put the class between the method and the locals.
static void read_frame_slots(bool has_class_slot) {
#if defined(__aarch64__)
    const int32_t call_wrapper = -8;
    const int32_t class_slot_words = 2; // Padded, to keep the stack aligned.
#else
    const int32_t call_wrapper = -6;
    const int32_t class_slot_words = 1;
#endif
    layout.slot.call_wrapper =
        (int32_t)vm_constant("frame::entry_frame_call_wrapper_offset", call_wrapper);
    layout.slot.sender_sp = (int32_t)vm_constant("frame::interpreter_frame_sender_sp_offset", -1);
    layout.slot.method = (int32_t)vm_constant("frame::interpreter_frame_last_sp_offset", -2) - 1;
    // The method's profile and its constant pool cache come between.
    layout.slot.locals = layout.slot.method - 3 - (has_class_slot ? class_slot_words : 0);
    layout.slot.bcp = layout.slot.locals - 1;
}

static void read_code_cache(void) {
    layout.code.call_stub_return = static_field("StubRoutines::_call_stub_return_address");
    layout.code.interpreter = static_field("AbstractInterpreter::_code");
    layout.code.queue_start = field("StubQueue::_stub_buffer");
    layout.code.queue_size = field("StubQueue::_buffer_limit");
    layout.code.heap = vm_static_field("CodeCache::_heap");
    if (!layout.code.heap) {
        layout.code.heaps = static_field("CodeCache::_heaps");
        layout.code.list_length = field("GrowableArrayBase::_len|GenericGrowableArray::_len");
        layout.code.list_items = field("GrowableArray<int>::_data");
    }
    layout.code.memory = field("CodeHeap::_memory");
    layout.code.segment_map = field("CodeHeap::_segmap");
    layout.code.segment_shift = field("CodeHeap::_log2_segment_size");
    layout.code.space_start = field("VirtualSpace::_low");
    layout.code.space_committed = field("VirtualSpace::_high");
    layout.code.space_end = field("VirtualSpace::_high_boundary");
    layout.code.block_header_size = type_size("HeapBlock");
    layout.code.block_length = field("HeapBlock::Header::_length");
    layout.code.block_used = field("HeapBlock::Header::_used");

    layout.blob.name = field("CodeBlob::_name");
    layout.blob.frame_size = field("CodeBlob::_frame_size");
    layout.blob.runtime_header_size = type_size("RuntimeBlob|CodeBlob");
    layout.blob.upcall_data = vm_field_offset("UpcallStub::_frame_data_offset");
}

static struct section by_offset(const char *offset) {
    return (struct section){VM_ABSENT, field(offset), VM_ABSENT};
}

static struct section by_pointer_or_offset(const char *pointer, const char *offset) {
    int32_t base = vm_field_offset(pointer);
    return base == VM_ABSENT ? by_offset(offset) : (struct section){base, VM_ABSENT, VM_ABSENT};
}

// JDK 23 moved the scopes out of the code cache, and JDK 25 the metadata.
static void read_debug_sections(void) {
    int32_t immutable = vm_field_offset("nmethod::_immutable_data");
    int32_t mutable = vm_field_offset("CodeBlob::_mutable_data");
    layout.nmethod.pcs = by_offset("nmethod::_scopes_pcs_offset");
    if (immutable == VM_ABSENT) {
        layout.nmethod.scopes = by_pointer_or_offset("CompiledMethod::_scopes_data_begin",
                                                     "nmethod::_scopes_data_offset");
        layout.nmethod.pcs_end = by_offset("nmethod::_dependencies_offset");
        layout.nmethod.metadata = by_offset("nmethod::_metadata_offset");
        return;
    }
    layout.nmethod.pcs.base = immutable;
    layout.nmethod.scopes = by_offset("nmethod::_scopes_data_offset");
    layout.nmethod.scopes.base = immutable;
    layout.nmethod.pcs_end = layout.nmethod.scopes;
    if (mutable == VM_ABSENT) {
        layout.nmethod.metadata = by_offset("CodeBlob::_data_offset");
        layout.nmethod.metadata.extra_offset = field("nmethod::_metadata_offset");
    } else {
        layout.nmethod.metadata = by_offset("CodeBlob::_relocation_size");
        layout.nmethod.metadata.base = mutable;
    }
}

// The flags follow the state. See hotspot/extension.h.
static void read_value_classes(void) {
    bool has_them = vm_constant("FieldInfo::FieldFlags::_ff_flat", VM_ABSENT) != VM_ABSENT;
    layout.nmethod.flags = has_them ? field("nmethod::_state") + 1 : VM_ABSENT;
    layout.nmethod.stubs = has_them ? field("nmethod::_stub_offset") : VM_ABSENT;
}

static void read_compiled_methods(void) {
    layout.nmethod.method = field("nmethod::_method|CompiledMethod::_method");
    layout.nmethod.compile_id = field("nmethod::_compile_id");
    layout.nmethod.original_pc = field("nmethod::_orig_pc_offset");
    layout.nmethod.code = by_pointer_or_offset("CodeBlob::_code_begin", "CodeBlob::_code_offset");
    layout.nmethod.deopt_handler =
        by_pointer_or_offset("CompiledMethod::_deopt_handler_begin",
                             "nmethod::_deopt_handler_entry_offset|nmethod::_deopt_handler_offset|"
                             "nmethod::_deoptimize_offset");
    // A JVM without a second handler for method handles uses the first.
    layout.nmethod.deopt_mh_handler = (struct section){
        vm_field_offset("CompiledMethod::_deopt_mh_handler_begin"),
        vm_field_offset("nmethod::_deopt_mh_handler_offset|nmethod::_deoptimize_mh_offset"),
        VM_ABSENT};
    read_debug_sections();
    read_value_classes();
    layout.nmethod.pc_size = type_size("PcDesc");
    layout.nmethod.pc_offset = field("PcDesc::_pc_offset");
    layout.nmethod.pc_scope = field("PcDesc::_scope_decode_offset");
}

static void read_methods(void) {
    layout.method.constant_part = field("Method::_constMethod");
    layout.method.access_flags = field("Method::_access_flags");
    layout.const_method.pool = field("ConstMethod::_constants");
    layout.const_method.words = field("ConstMethod::_constMethod_size");
    layout.const_method.flags = field("ConstMethod::_flags|ConstMethod::_flags._flags");
    layout.const_method.code_size = field("ConstMethod::_code_size");
    layout.const_method.name = field("ConstMethod::_name_index");
    layout.const_method.descriptor = field("ConstMethod::_signature_index");
    layout.const_method.size = type_size("ConstMethod");
    layout.const_method.has_lines =
        constant("ConstMethod::_has_linenumber_table|ConstMethodFlags::_misc_has_linenumber_table");
    layout.pool.holder = field("ConstantPool::_pool_holder");
    layout.pool.size = type_size("ConstantPool");
    layout.klass.name = field("Klass::_name");
    layout.klass.access_flags = field("Klass::_access_flags|InstanceKlass::_access_flags");
    layout.klass.mirror = vm_field_offset("Klass::_java_mirror");
    layout.symbol.text = field("Symbol::_body");
    int32_t packed_length = vm_field_offset("Symbol::_length_and_refcount");
    layout.symbol.length = packed_length == VM_ABSENT ? field("Symbol::_length")
                                                      : packed_length + (int32_t)sizeof(uint16_t);
}

static void read_heap(void) {
    layout.heap.instance = static_field("Universe::_collectedHeap");
    layout.heap.collections = field("CollectedHeap::_total_collections");
    layout.heap.is_collecting =
        field("CollectedHeap::_is_stw_gc_active|CollectedHeap::_is_gc_active");
    int32_t reserved = field("CollectedHeap::_reserved");
    layout.heap.start = reserved + field("MemRegion::_start");
    layout.heap.words = reserved + field("MemRegion::_word_size");
    layout.archive.start =
        vm_static_field("MetaspaceObj::_aot_metaspace_base|MetaspaceObj::_shared_metaspace_base");
    layout.archive.end =
        vm_static_field("MetaspaceObj::_aot_metaspace_top|MetaspaceObj::_shared_metaspace_top");
}

const char *layout_read(void) {
    read_threads();
    read_code_cache();
    read_frame_slots(layout.code.heaps != 0);
    read_compiled_methods();
    read_methods();
    read_heap();
    // No field came or went with this change. JDK 8 calls itself HotSpot 25.
    // Scopes and line tables are checked as they are read, which would show a wrong choice.
    uintptr_t major = static_field("Abstract_VM_Version::_vm_major_version");
    layout.numbers_avoid_zero = layout.code.heaps && major && load_i32(major) >= 20;
    return first_missing;
}
