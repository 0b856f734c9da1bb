// Finds the entry of .eh_frame that describes an address.
#include "elf/eh_frame.h"

enum {
    ENCODING_FORMAT = 0x0f,
    ENCODING_WORD = 0x00,
    ENCODING_ULEB = 0x01,
    ENCODING_U16 = 0x02,
    ENCODING_U32 = 0x03,
    ENCODING_U64 = 0x04,
    ENCODING_SLEB = 0x09,
    ENCODING_S16 = 0x0a,
    ENCODING_S32 = 0x0b,
    ENCODING_S64 = 0x0c,
    ENCODING_FROM_HERE = 0x10,
    ENCODING_FROM_HEADER = 0x30,
    ENCODING_OMITTED = 0xff,
};

// A row of the header's sorted table. Both count from the header's first byte.
struct table_row {
    int32_t code, entry;
};

static uint64_t read_number(struct cursor *in, uint8_t encoding) {
    switch (encoding & ENCODING_FORMAT) {
    case ENCODING_WORD:
    case ENCODING_U64:
    case ENCODING_S64:
        return cursor_unsigned(in, 8);
    case ENCODING_ULEB:
        return cursor_uleb(in);
    case ENCODING_SLEB:
        return (uint64_t)cursor_sleb(in);
    case ENCODING_U16:
        return cursor_unsigned(in, 2);
    case ENCODING_U32:
        return cursor_unsigned(in, 4);
    case ENCODING_S16:
        return (uint64_t)cursor_signed(in, 2);
    case ENCODING_S32:
        return (uint64_t)cursor_signed(in, 4);
    default:
        cursor_fail(in);
        return 0;
    }
}

uintptr_t eh_frame_pointer(struct cursor *in, uint8_t encoding) {
    uintptr_t here = (uintptr_t)in->at;
    uint64_t number = read_number(in, encoding);
    switch (encoding & ~ENCODING_FORMAT) {
    case 0:
        return number;
    case ENCODING_FROM_HERE:
        return here + number;
    default:
        cursor_fail(in);
        return 0;
    }
}

// The body of the next entry. It has failed at the terminator.
static struct cursor next_entry(struct cursor *in) {
    uint64_t length = cursor_unsigned(in, 4);
    if (length == UINT32_MAX) {
        length = cursor_unsigned(in, 8);
    }
    if (length == 0) {
        cursor_fail(in);
    }
    return cursor_take(in, length);
}

static bool read_augmentation(struct cursor letters, struct cursor data,
                              struct frame_description *found) {
    while (cursor_left(&letters)) {
        switch (cursor_byte(&letters)) {
        case 'R':
            found->pointer_encoding = cursor_byte(&data);
            break;
        case 'P': // the personality routine
            read_number(&data, cursor_byte(&data));
            break;
        case 'L': // how exception tables are addressed
            cursor_byte(&data);
            break;
        case 'S':
            found->is_signal_frame = true;
            break;
        case 'B': // aarch64: the second authentication key
        case 'G': // aarch64: a tagged stack
            break;
        default:
            return false;
        }
    }
    return !data.failed;
}

static bool read_common(struct cursor in, struct frame_description *found, bool *augmented) {
    struct cursor body = next_entry(&in);
    uint64_t id = cursor_unsigned(&body, 4);
    uint8_t version = cursor_byte(&body);
    if (id != 0 || (version != 1 && version != 3)) {
        return false;
    }
    struct cursor letters = {.at = body.at, .end = body.at};
    while (cursor_byte(&body)) {
        letters.end++;
    }
    found->code_alignment = cursor_uleb(&body);
    found->data_alignment = cursor_sleb(&body);
    found->return_register = version == 1 ? cursor_byte(&body) : cursor_uleb(&body);
    *augmented = cursor_left(&letters) > 0;
    if (*augmented) {
        struct cursor data = cursor_take(&body, cursor_uleb(&body));
        if (cursor_byte(&letters) != 'z' || !read_augmentation(letters, data, found)) {
            return false;
        }
    }
    found->common_program = body;
    return !body.failed;
}

static bool entry_covers(struct cursor frames, struct cursor body, uintptr_t pc,
                         struct frame_description *found) {
    uintptr_t here = (uintptr_t)body.at;
    uint64_t back_to_common = cursor_unsigned(&body, 4);
    bool augmented = false;
    *found = (struct frame_description){.pointer_encoding = ENCODING_WORD};
    if (back_to_common == 0 ||
        !read_common(cursor_from(frames, here - back_to_common), found, &augmented)) {
        return false;
    }
    found->start = eh_frame_pointer(&body, found->pointer_encoding);
    found->size = read_number(&body, found->pointer_encoding);
    if (augmented) {
        cursor_take(&body, cursor_uleb(&body));
    }
    found->program = body;
    return !body.failed && pc >= found->start && pc - found->start < found->size;
}

static uintptr_t read_header(struct cursor *in, uint8_t *count_encoding, uint8_t *row_encoding) {
    uint8_t version = cursor_byte(in);
    uint8_t address_encoding = cursor_byte(in);
    *count_encoding = cursor_byte(in);
    *row_encoding = cursor_byte(in);
    uintptr_t address = eh_frame_pointer(in, address_encoding);
    return version == 1 && !in->failed ? address : 0;
}

uintptr_t eh_frame_address(struct cursor header) {
    uint8_t count_encoding = 0;
    uint8_t row_encoding = 0;
    return read_header(&header, &count_encoding, &row_encoding);
}

static bool search_table(const struct eh_frame *section, const uint8_t *rows, size_t count,
                         uintptr_t pc, struct frame_description *found) {
    uintptr_t base = (uintptr_t)section->header.at;
    uintptr_t entry = 0;
    for (size_t low = 0, high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        struct table_row row;
        memcpy(&row, rows + middle * sizeof row, sizeof row);
        if (base + (uintptr_t)(intptr_t)row.code <= pc) {
            entry = base + (uintptr_t)(intptr_t)row.entry;
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    struct cursor in = cursor_from(section->frames, entry);
    return entry_covers(section->frames, next_entry(&in), pc, found);
}

// Linkers leave the table out when an input's .eh_frame was not understood.
static bool search_every_entry(struct cursor frames, uintptr_t pc,
                               struct frame_description *found) {
    for (struct cursor in = frames; cursor_left(&in);) {
        if (entry_covers(frames, next_entry(&in), pc, found)) {
            return true;
        }
    }
    return false;
}

bool eh_frame_find(const struct eh_frame *section, uintptr_t pc, struct frame_description *found) {
    struct cursor in = section->header;
    uint8_t count_encoding = 0;
    uint8_t row_encoding = 0;
    if (!in.at || !section->frames.at || !read_header(&in, &count_encoding, &row_encoding)) {
        return false;
    }
    if (count_encoding == ENCODING_OMITTED ||
        row_encoding != (ENCODING_FROM_HEADER | ENCODING_S32)) {
        return search_every_entry(section->frames, pc, found);
    }
    uint64_t count = read_number(&in, count_encoding);
    return count <= cursor_left(&in) / sizeof(struct table_row) &&
           search_table(section, in.at, count, pc, found);
}
