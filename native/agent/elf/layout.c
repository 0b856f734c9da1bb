// Reads the program headers of a loaded library.
#include "elf/layout.h"

#include "base/hash.h"
#include "base/loaded.h"

static uintptr_t page_start(uintptr_t address) {
    return address & ~(uintptr_t)0xfff;
}

struct layout layout_of(uintptr_t bias, const Elf64_Phdr *headers, size_t count) {
    struct span span = loaded_span(bias, headers, count, 0);
    // A first segment that leaves the ELF header out still begins at its page.
    return (struct layout){page_start(span.start), span.end, bias, headers, count};
}

const Elf64_Phdr *layout_headers_in(const void *head, size_t size, size_t *count) {
    const Elf64_Ehdr *header = head;
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_phoff > size || header->e_phoff % _Alignof(Elf64_Phdr) != 0 ||
        header->e_phnum > (size - header->e_phoff) / sizeof(Elf64_Phdr)) {
        return NULL;
    }
    *count = header->e_phnum;
    return (const Elf64_Phdr *)((const char *)head + header->e_phoff);
}

struct layout_part layout_part_from(const struct layout *layout, uintptr_t address) {
    struct layout_part part = {0};
    for (size_t i = 0; i < layout->header_count; i++) {
        const Elf64_Phdr *segment = &layout->headers[i];
        if (segment->p_type != PT_LOAD || segment->p_memsz == 0) {
            continue;
        }
        uintptr_t start = layout->bias + segment->p_vaddr;
        bool adjoins = part.end != 0 && page_start(start) <= page_start(part.end + 0xfff);
        if (!adjoins && part.end > address) {
            break;
        }
        part.start = adjoins ? part.start : page_start(start);
        part.end = start + segment->p_memsz;
    }
    return part.end > address ? part : (struct layout_part){0};
}

bool layout_holds(const struct layout *layout, uintptr_t address, unsigned flags) {
    struct dl_phdr_info module = {.dlpi_addr = layout->bias,
                                  .dlpi_phdr = layout->headers,
                                  .dlpi_phnum = (Elf64_Half)layout->header_count};
    return loaded_module_holds(&module, address, flags);
}

const Elf64_Phdr *layout_header(const struct layout *layout, uint32_t type) {
    for (size_t i = 0; i < layout->header_count; i++) {
        if (layout->headers[i].p_type == type) {
            return &layout->headers[i];
        }
    }
    return NULL;
}

struct cursor layout_bytes_from(const struct layout *layout, uintptr_t address) {
    for (size_t i = 0; i < layout->header_count; i++) {
        const Elf64_Phdr *segment = &layout->headers[i];
        uint64_t offset = address - layout->bias - segment->p_vaddr;
        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_R) && offset < segment->p_filesz) {
            return cursor_over((const void *)address, segment->p_filesz - offset);
        }
    }
    static const uint8_t nothing[1];
    return (struct cursor){.at = nothing, .end = nothing, .failed = true};
}

static struct cursor bytes_of(const struct layout *layout, const Elf64_Phdr *header) {
    struct cursor rest = layout_bytes_from(layout, header ? layout->bias + header->p_vaddr : 0);
    return cursor_take(&rest, header ? header->p_filesz : 0);
}

struct eh_frame layout_eh_frame(const struct layout *layout) {
    struct cursor header = bytes_of(layout, layout_header(layout, PT_GNU_EH_FRAME));
    return (struct eh_frame){header, layout_bytes_from(layout, eh_frame_address(header))};
}

uint64_t layout_dynamic(const struct layout *layout, int64_t tag) {
    struct cursor in = bytes_of(layout, layout_header(layout, PT_DYNAMIC));
    for (int64_t found = 0; (found = cursor_signed(&in, 8)) != DT_NULL;) {
        uint64_t value = cursor_unsigned(&in, 8);
        if (found == tag) {
            return value;
        }
    }
    return 0;
}

uintptr_t layout_dynamic_address(const struct layout *layout, int64_t tag) {
    uintptr_t address = layout_dynamic(layout, tag);
    return address != 0 && address < layout->start ? address + layout->bias : address;
}

static void skip_padding(struct cursor *in, const uint8_t *origin, size_t alignment) {
    cursor_take(in, (size_t)(origin - in->at) & (alignment - 1));
}

static struct cursor find_build_id(struct cursor notes, const Elf64_Phdr *header) {
    const uint8_t *origin = notes.at;
    size_t alignment = header->p_align == 8 ? 8 : 4;
    while (cursor_left(&notes)) {
        uint64_t name_size = cursor_unsigned(&notes, 4);
        uint64_t content_size = cursor_unsigned(&notes, 4);
        uint64_t type = cursor_unsigned(&notes, 4);
        struct cursor name = cursor_take(&notes, name_size);
        skip_padding(&notes, origin, alignment);
        struct cursor content = cursor_take(&notes, content_size);
        if (!content.failed && type == NT_GNU_BUILD_ID && name_size == sizeof "GNU" &&
            memcmp(name.at, "GNU", sizeof "GNU") == 0) {
            return content;
        }
        skip_padding(&notes, origin, alignment);
    }
    return notes;
}

void layout_build_id(const struct layout *layout, char text[BUILD_ID_TEXT_SIZE]) {
    static const char digits[] = "0123456789abcdef";
    size_t length = 0;
    for (size_t i = 0; i < layout->header_count && length == 0; i++) {
        const Elf64_Phdr *header = &layout->headers[i];
        if (header->p_type != PT_NOTE) {
            continue;
        }
        struct cursor id = find_build_id(bytes_of(layout, header), header);
        while (cursor_left(&id) && length + 2 < BUILD_ID_TEXT_SIZE) {
            uint8_t byte = cursor_byte(&id);
            text[length++] = digits[byte >> 4];
            text[length++] = digits[byte & 0xf];
        }
    }
    text[length] = '\0';
}

// In four lanes, because each walk pays for this once a library.
static uint64_t hash_whole_head(const uint8_t head[HEAD_SIZE]) {
    uint64_t lanes[4] = {1, 2, 3, 4};
    for (size_t at = 0; at < HEAD_SIZE; at += sizeof lanes) {
        uint64_t words[4];
        memcpy(words, head + at, sizeof words);
        lanes[0] = hash_mix(lanes[0], words[0]);
        lanes[1] = hash_mix(lanes[1], words[1]);
        lanes[2] = hash_mix(lanes[2], words[2]);
        lanes[3] = hash_mix(lanes[3], words[3]);
    }
    return hash_bytes(0, lanes, sizeof lanes);
}

size_t layout_build_id_offset(const uint8_t head[HEAD_SIZE]) {
    size_t count = 0;
    const Elf64_Phdr *headers = layout_headers_in(head, HEAD_SIZE, &count);
    for (size_t i = 0; i < count; i++) {
        if (headers[i].p_type != PT_NOTE) {
            continue;
        }
        struct cursor in = cursor_over(head, HEAD_SIZE);
        cursor_take(&in, headers[i].p_offset);
        struct cursor id = find_build_id(cursor_take(&in, headers[i].p_filesz), &headers[i]);
        if (cursor_left(&id)) {
            return (size_t)(id.at - head);
        }
    }
    return 0;
}

uint64_t layout_hash_head(const uint8_t head[HEAD_SIZE], size_t build_id_offset) {
    uint64_t words[2];
    if (build_id_offset == 0 || build_id_offset > HEAD_SIZE - sizeof words) {
        return hash_whole_head(head);
    }
    memcpy(words, head + build_id_offset, sizeof words);
    return hash_mix(hash_mix(0, words[0]), words[1]);
}
