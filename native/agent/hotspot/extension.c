#include "hotspot/extension.h"

#include "hotspot/check.h"
#include "hotspot/structs.h"

enum {
    NEEDS_STACK_REPAIR = 0x10, // HotSpot's name for it, among the flags of a compiled method.
    LINK_SIZE = LINK_WORDS * WORD,
    STACK_ALIGNMENT = 16,
    MOST_EXTENSION = 1 << 16,
};

#if defined(__x86_64__)
// Looks for the instruction of the entry that extends nothing: movq $size, slot(%rsp).
static bool stores_its_size(uintptr_t blob, uintptr_t code, uint32_t size) {
    uint32_t at = extension_slot(size);
    uint32_t stored = size - LINK_SIZE;
    size_t at_bytes = at == 0 ? 0 : at <= INT8_MAX ? 1 : sizeof at;
    uint8_t mode = at == 0 ? 0x04 : at <= INT8_MAX ? 0x44 : 0x84;
    uint8_t instruction[12] = {0x48, 0xc7, mode, 0x24};
    memcpy(instruction + 4, &at, at_bytes);
    memcpy(instruction + 4 + at_bytes, &stored, sizeof stored);
    uintptr_t end = blob + load_u32(blob + layout.nmethod.stubs);
    return end > code &&
           memmem((const void *)code, end - code, instruction, 4 + at_bytes + sizeof stored);
}
#endif

// The JVM's tables do not list the flag, so the method's code must bear it out.
enum extension extension_of(uintptr_t blob, uintptr_t code, uint32_t size) {
    if (layout.nmethod.flags == VM_ABSENT || size <= LINK_SIZE) {
        return EXTENSION_NEVER;
    }
    bool is_flagged = load_u8(blob + layout.nmethod.flags) & NEEDS_STACK_REPAIR;
#if defined(__x86_64__)
    if (!vm_check(CHECK_FRAME_SIZE, is_flagged == stores_its_size(blob, code, size))) {
        return EXTENSION_UNKNOWN;
    }
#else
    (void)code;
#endif
    return is_flagged ? EXTENSION_POSSIBLE : EXTENSION_NEVER;
}

uint32_t extension_real_size(uint32_t size, uintptr_t stored) {
    uintptr_t added = stored + LINK_SIZE - size;
    bool is_size = added < MOST_EXTENSION && added % STACK_ALIGNMENT == 0;
    return vm_check(CHECK_FRAME_SIZE, is_size) ? size + (uint32_t)added : 0;
}
