// Which library holds an address: by _dl_find_object where glibc has it, and otherwise by a copy
// of the loader's list whose entries are checked against memory before they are believed.
#include "elf/loaded.h"

#include "base/compiler.h"
#include "base/hash.h"
#include "base/loaded.h"
#include "base/lock.h"
#include "base/memory.h"
#include "base/probe.h"

#include <link.h>
#include <sys/auxv.h>

// glibc 2.35's struct dl_find_object, which older headers lack.
struct found_object {
    unsigned long long flags;
    void *start, *end;
    const struct link_map *link_map;
    void *eh_frame_header;
    unsigned long long reserved[7];
};

#ifndef FIND_OBJECT_SYMBOL // Tests name a missing symbol, to run as on an older glibc.
#define FIND_OBJECT_SYMBOL "_dl_find_object"
#endif
extern int find_object(void *address, struct found_object *found) __asm__(FIND_OBJECT_SYMBOL)
    __attribute__((weak, visibility("default")));

enum {
    MOST_PARTS = 32768,
    SMALLEST_PAGE = 4096
};

struct entry {
    struct layout_part part;
    struct loaded_library library;
    uint64_t unloads;    // The loader's count when the fingerprint was taken.
    uint64_t generation; // Its count of loads and unloads when it last listed this library.
};

static struct entry *entries; // By falling address, the order in which libraries mostly come.
static size_t entry_count;
static uint64_t listed_generation;
static atomic_uint seen;

// A long path counts by its end, where the paths of temporary copies differ.
static size_t hashed_length(size_t path_length) {
    return path_length < HEAD_SIZE ? path_length + 1 : HEAD_SIZE;
}

static const char *hashed_part(const char *path, size_t length) {
    return path + length + 1 - hashed_length(length);
}

// Whole words only: the last one overlaps the one before. Each walk pays for this once a library,
// so no word waits for the one before it.
static uint64_t hash_path(uint64_t hash, const char *path, size_t size) {
    uint64_t word = 0;
    if (size < sizeof word) {
        return hash_bytes(hash, path, size);
    }
    const uint64_t step = UINT64_C(0xd6e8feb86659fd93);
    const char *last = path + size - sizeof word;
    for (uint64_t salt = step; path < last; path += sizeof word, salt += step) {
        memcpy(&word, path, sizeof word);
        hash += hash_mix(salt, word);
    }
    memcpy(&word, last, sizeof word);
    return hash_mix(hash + size, word);
}

// The low bits keep the place of the build id, which spares each check the search for it.
static uint64_t fingerprint(uint64_t hash, size_t build_id_offset) {
    return (hash | 1) * HEAD_SIZE + build_id_offset;
}

static uint64_t fingerprint_at(uintptr_t start, const char *path, size_t build_id_offset) {
    size_t length = strlen(path);
    uint64_t hash = layout_hash_head((const uint8_t *)start, build_id_offset) ^ start;
    return fingerprint(hash_path(hash, hashed_part(path, length), hashed_length(length)),
                       build_id_offset);
}

static uint64_t fingerprint_in_place(uintptr_t start, const char *path) {
    return fingerprint_at(start, path, layout_build_id_offset((const uint8_t *)start));
}

// For a library that may be gone, and its path with it.
static NEVER_INLINE bool is_still_there(const struct loaded_library *library) {
    _Alignas(Elf64_Ehdr) uint8_t copy[HEAD_SIZE];
    if (!probe_read(copy, library->layout.start, HEAD_SIZE)) {
        return false;
    }
    size_t offset = library->fingerprint % HEAD_SIZE;
    uint64_t hash = layout_hash_head(copy, offset) ^ library->layout.start;
    size_t size = hashed_length(library->path_length);
    return probe_read(copy, (uintptr_t)hashed_part(library->path, library->path_length), size) &&
           fingerprint(hash_path(hash, (const char *)copy, size), offset) == library->fingerprint;
}

// The first entry that starts at or below `address`.
static size_t position_of(uintptr_t address) {
    size_t low = 0;
    for (size_t high = entry_count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (entries[middle].part.start > address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool find_listed(uintptr_t address, struct loaded_library *found) {
    lock_acquire(LOCK_LIBRARY_LIST);
    size_t at = position_of(address);
    bool listed = at < entry_count && address < entries[at].part.end;
    if (listed) {
        *found = entries[at].library;
    }
    lock_release(LOCK_LIBRARY_LIST);
    return listed;
}

// A library that no refresh has listed yet, as one whose constructor is running.
static bool describe_unlisted(const struct link_map *link_map, uintptr_t start,
                              struct loaded_library *found) {
    size_t count = 0;
    const Elf64_Phdr *headers = layout_headers_in((const void *)start, SMALLEST_PAGE, &count);
    *found = (struct loaded_library){
        .layout = layout_of(link_map->l_addr, headers, count),
        .path = link_map->l_name,
        .path_length = strlen(link_map->l_name),
        .fingerprint = fingerprint_in_place(start, link_map->l_name),
    };
    return headers != NULL;
}

bool loaded_find(uintptr_t address, struct loaded_library *found) {
    struct found_object object;
    if (find_object && find_object((void *)address, &object) != 0) {
        return false;
    }
    bool listed = find_listed(address, found);
    if (listed && found->is_permanent) {
        return true;
    }
    if (!find_object) {
        return listed && is_still_there(found);
    }
    struct loaded_library current;
    if (describe_unlisted(object.link_map, (uintptr_t)object.start, &current)) {
        *found = current;
        return true;
    }
    // patchelf may move the program headers to where only the loader's list tells.
    found->path = current.path;
    return listed && found->fingerprint == current.fingerprint;
}

bool loaded_still_holds(uintptr_t address, uint64_t expected) {
    if (find_object) {
        struct found_object object;
        return find_object((void *)address, &object) == 0 &&
               fingerprint_at((uintptr_t)object.start, object.link_map->l_name,
                              expected % HEAD_SIZE) == expected;
    }
    struct loaded_library found;
    return loaded_find(address, &found) && found.fingerprint == expected;
}

struct listing {
    uint64_t generation;
    bool is_past_loader; // What precedes the loader in its list came with the program.
    bool is_past_program;
};

static bool is_permanent(const struct loaded_library *library, struct listing *listing) {
    const char *slash = strrchr(library->path, '/');
    const char *name = slash ? slash + 1 : library->path;
    bool is_jvm = strcmp(name, "libjvm.so") == 0;
    if (is_jvm) {
        atomic_fetch_or(&seen, LIBRARY_JVM);
    } else if (strncmp(name, "libstdc++", 9) == 0 || strncmp(name, "libc++", 6) == 0) {
        atomic_fetch_or(&seen, LIBRARY_CXX_RUNTIME);
    }
#ifdef __GLIBC__
    bool is_agent = layout_holds(&library->layout, (uintptr_t)&seen, PF_W);
    return is_jvm || is_agent || !listing->is_past_loader;
#else
    (void)listing;
    return true; // musl never unloads.
#endif
}

// Puts `entry` in the place of all that it overlaps.
static void insert(const struct entry *entry) {
    size_t first = position_of(entry->part.end - 1);
    size_t after = first;
    while (after < entry_count && entries[after].part.end > entry->part.start) {
        after++;
    }
    if (entry_count - (after - first) < MOST_PARTS) {
        memmove(entries + first + 1, entries + after, (entry_count - after) * sizeof *entries);
        entries[first] = *entry;
        entry_count += 1 - (after - first);
    }
}

static void list_part(const struct dl_phdr_info *info, const struct layout *layout,
                      struct layout_part part, struct listing *listing) {
    size_t at = position_of(part.start);
    if (at < entry_count && entries[at].part.start == part.start &&
        entries[at].unloads == info->dlpi_subs) {
        entries[at].generation = listing->generation;
        return;
    }
    if (layout_bytes_from(layout, layout->start).failed) {
        return;
    }
    const char *path = listing->is_past_program && info->dlpi_name ? info->dlpi_name : "";
    struct entry entry = {
        .part = part,
        .library = {*layout, path, strlen(path), fingerprint_in_place(layout->start, path), false},
        .unloads = info->dlpi_subs,
        .generation = listing->generation,
    };
    entry.library.is_permanent = is_permanent(&entry.library, listing);
    insert(&entry);
}

static void list_library(const struct dl_phdr_info *info, struct listing *listing) {
    struct layout layout = layout_of(info->dlpi_addr, info->dlpi_phdr, info->dlpi_phnum);
    for (struct layout_part part = layout_part_from(&layout, 0); part.end != 0;
         part = layout_part_from(&layout, part.end)) {
        list_part(info, &layout, part, listing);
    }
}

static int visit(struct dl_phdr_info *info, size_t size, void *context) {
    (void)size;
    struct listing *listing = context;
    listing->generation = info->dlpi_adds + info->dlpi_subs + 1;
    lock_acquire(LOCK_LIBRARY_LIST);
    if (!entries) {
        entries = memory_map(MOST_PARTS * sizeof *entries);
    }
    bool is_needed = entries && listing->generation != listed_generation;
    if (is_needed) {
        list_library(info, listing);
    }
    lock_release(LOCK_LIBRARY_LIST);
    // AT_BASE is 0 when the loader was run as a program, and then only the program is sure to stay.
    uintptr_t loader = getauxval(AT_BASE);
    listing->is_past_loader |= loader == 0 || info->dlpi_addr == loader;
    listing->is_past_program = true;
    return !is_needed;
}

void loaded_refresh(void) {
    struct listing listing = {0};
    if (loaded_for_each(visit, &listing) != 0) {
        return;
    }
    lock_acquire(LOCK_LIBRARY_LIST);
    size_t kept = 0;
    for (size_t i = 0; i < entry_count; i++) {
        if (entries[i].generation >= listing.generation || entries[i].library.is_permanent) {
            entries[kept++] = entries[i];
        }
    }
    entry_count = kept;
    if (entries && listed_generation < listing.generation) {
        listed_generation = listing.generation;
    }
    lock_release(LOCK_LIBRARY_LIST);
}

bool loaded_has_seen(enum known_library which) {
    return (atomic_load(&seen) & which) != 0;
}

void loaded_release(void) {
    lock_acquire(LOCK_LIBRARY_LIST);
    memory_unmap(entries);
    entries = NULL;
    entry_count = 0;
    listed_generation = 0;
    lock_release(LOCK_LIBRARY_LIST);
}
