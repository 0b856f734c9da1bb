// Reads the program headers of a library that is loaded, and stays so during the call.
// Pure: any thread, inside a hook.
#pragma once

#include "elf/eh_frame.h"

#include <elf.h>

enum {
    HEAD_SIZE = 1024, // How much of a library's beginning tells it from others.
    BUILD_ID_TEXT_SIZE = 2 * 64 + 1,
};

struct layout {
    uintptr_t start, end; // The ELF header is at `start`.
    uintptr_t bias;       // An address in memory, less the same address in the file.
    const Elf64_Phdr *headers;
    size_t header_count;
};

// Adjoining segments. The kernel leaves holes between those of the program and of the loader, and
// may map other libraries there.
struct layout_part {
    uintptr_t start, end;
};

struct layout layout_of(uintptr_t bias, const Elf64_Phdr *headers, size_t count);
// The program headers, if they lie in these first bytes of a library; otherwise NULL.
const Elf64_Phdr *layout_headers_in(const void *head, size_t size, size_t *count);

// The first part that ends above `address`; zeros when there is none.
struct layout_part layout_part_from(const struct layout *layout, uintptr_t address);
// As loaded_module_holds.
bool layout_holds(const struct layout *layout, uintptr_t address, unsigned flags);
const Elf64_Phdr *layout_header(const struct layout *layout, uint32_t type);
// From `address` to the end of its readable segment; failed when there is none.
struct cursor layout_bytes_from(const struct layout *layout, uintptr_t address);
struct eh_frame layout_eh_frame(const struct layout *layout);
// The value of a tag of the dynamic section, or 0.
uint64_t layout_dynamic(const struct layout *layout, int64_t tag);
// The same for a tag that holds an address, which only some loaders relocate.
uintptr_t layout_dynamic_address(const struct layout *layout, int64_t tag);
// In hex; empty when there is none.
void layout_build_id(const struct layout *layout, char text[BUILD_ID_TEXT_SIZE]);

// Where the build id lies in a library's head; 0 when it is not there.
size_t layout_build_id_offset(const uint8_t head[HEAD_SIZE]);
// Hashes the start of the build id, or the whole head when it holds none.
uint64_t layout_hash_head(const uint8_t head[HEAD_SIZE], size_t build_id_offset);
