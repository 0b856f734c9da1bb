// Finds the entry of .eh_frame that describes an address. Pure: any thread, inside a hook.
#pragma once

#include "elf/cursor.h"

// Each runs to the end of its segment, since a loaded library does not say where sections end.
struct eh_frame {
    struct cursor header; // .eh_frame_hdr
    struct cursor frames; // .eh_frame
};

// A frame description entry, joined with its common information entry.
struct frame_description {
    uintptr_t start, size; // the code that it covers
    struct cursor common_program, program;
    uint64_t code_alignment;
    int64_t data_alignment;
    uint64_t return_register;
    uint8_t pointer_encoding;
    bool is_signal_frame;
};

// Where .eh_frame begins, according to its header; 0 for a header that is not understood.
uintptr_t eh_frame_address(struct cursor header);

bool eh_frame_find(const struct eh_frame *section, uintptr_t pc, struct frame_description *found);

// Reads a pointer in one of the DW_EH_PE encodings that need no base beyond their own address.
uintptr_t eh_frame_pointer(struct cursor *in, uint8_t encoding);
