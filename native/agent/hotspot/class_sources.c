#include "hotspot/class_sources.h"

#include "base/hash.h"
#include "base/memory.h"
#include "hotspot/fields.h"
#include "hotspot/java_string.h"
#include "hotspot/layout.h"
#include "hotspot/load.h"
#include "hotspot/structs.h"

enum {
    MOST_PACKAGES = 2048,
    SLOTS = 2 * MOST_PACKAGES,
    PLACES_TRIED = 32,
    TEXT_SIZE = 128 * MOST_PACKAGES,
    // A collection spoils a reading, and a generated class has no source.
    MOST_ATTEMPTS = 4,
    LARGEST_MIRROR = 512,
};

struct package {
    _Atomic uint32_t mark; // From its name's hash.
    _Atomic uint32_t attempts;
};

static struct sources {
    atomic_size_t count, text_used;
    struct package packages[SLOTS];
    // A package's name, and its source after that. NULL until both are written.
    const char *_Atomic entries[MOST_PACKAGES];
    char text[TEXT_SIZE];
} *sources;

static const char domain_class[] = "java/security/ProtectionDomain";
static atomic_int domain_offset;
static struct java_field code_source = {domain_class, "codesource", 0};
static struct java_field location = {"java/security/CodeSource", "location", 0};
// Without the user and the query, which may hold a password.
static struct java_field url_path = {"java/net/URL", "path", 0};

void class_sources_start(void) {
    sources = memory_map(sizeof *sources);
}

void class_sources_stop(void) {
    memory_unmap(sources);
    sources = NULL;
}

// `object` may be no object at all, so the kernel makes every read.
static bool is_a(struct heap_visit *visit, uintptr_t object, const char *class_name) {
    uintptr_t symbol;
    uint16_t length;
    char name[sizeof domain_class]; // The longest that is asked for.
    heap_copy(visit, &symbol, heap_klass(visit, object), layout.klass.name, sizeof symbol);
    heap_copy(visit, &length, symbol, layout.symbol.length, sizeof length);
    return length == strlen(class_name) && length < sizeof name &&
           heap_copy(visit, name, symbol, layout.symbol.text, length) &&
           memcmp(name, class_name, length) == 0;
}

// Before JDK 25 the JVM adds this field to Class by itself, under no name that the tables tell.
static int32_t find_domain(struct heap_visit *visit, uintptr_t mirror) {
    int32_t size = domain_offset ? 0 : heap_instance_size(heap_klass(visit, mirror));
    for (int32_t at = WORD; at < size && at < LARGEST_MIRROR; at += heap_reference_size()) {
        struct heap_visit trial = *visit;
        if (is_a(&trial, heap_reference(&trial, mirror, at), domain_class)) {
            domain_offset = at;
            break;
        }
    }
    return domain_offset ? domain_offset : VM_ABSENT;
}

// Under ZGC a reference may lead to where its object was. Its class shows what is there now.
static uintptr_t follow(struct java_field *field, struct heap_visit *visit, uintptr_t object) {
    visit->failed |= visit->in_doubt && !is_a(visit, object, field->class_name);
    return java_field_follow(field, visit, object);
}

static bool read_source(struct java_string *path, uintptr_t klass) {
    struct heap_visit visit = heap_visit_begin();
    uintptr_t mirror = heap_mirror(&visit, klass);
    uintptr_t domain = heap_reference(&visit, mirror, find_domain(&visit, mirror));
    uintptr_t url = follow(&location, &visit, follow(&code_source, &visit, domain));
    uintptr_t string = follow(&url_path, &visit, url);
    return is_a(&visit, string, "java/lang/String") &&
           java_string_read(path, &visit, string, STRING_END) && heap_visit_holds(&visit);
}

static NEVER_INLINE void add(struct package *package, struct text name, uintptr_t klass) {
    struct java_string path;
    if (!read_source(&path, klass)) {
        return;
    }
    package->attempts = MOST_ATTEMPTS;
    size_t size = name.length + 1 + path.length + 1;
    size_t start = atomic_fetch_add(&sources->text_used, size);
    size_t index = start + size <= TEXT_SIZE ? atomic_fetch_add(&sources->count, 1) : SIZE_MAX;
    if (index < MOST_PACKAGES) {
        char *entry = sources->text + start;
        memcpy(entry, name.bytes, name.length);
        memcpy(entry + name.length + 1, path.bytes, path.length);
        sources->entries[index] = entry;
    }
}

// NULL when the table is full.
static struct package *package_named(struct text name) {
    uint64_t hash = hash_bytes(1, name.bytes, name.length);
    uint32_t mark = (uint32_t)(hash >> 32) | 1U;
    for (size_t i = 0; i < PLACES_TRIED; i++) {
        struct package *package = &sources->packages[(hash + i) % SLOTS];
        uint32_t found = package->mark;
        if (found == mark ||
            (found == 0 && atomic_compare_exchange_strong(&package->mark, &found, mark))) {
            return package;
        }
    }
    return NULL;
}

static bool is_jdks(struct text name) {
    static const char *const roots[] = {"java/", "jdk/", "sun/"};
    for (size_t i = 0; i < COUNT_OF(roots); i++) {
        if (name.length > strlen(roots[i]) && memcmp(name.bytes, roots[i], strlen(roots[i])) == 0) {
            return true;
        }
    }
    return false;
}

void class_sources_note(uintptr_t klass, struct text class_name) {
    if (sources == NULL || is_jdks(class_name)) {
        return;
    }
    const char *slash = memrchr(class_name.bytes, '/', class_name.length);
    struct text name = {class_name.bytes,
                        slash ? (size_t)(slash - class_name.bytes) + 1 : class_name.length};
    struct package *package = package_named(name);
    if (package != NULL && package->attempts < MOST_ATTEMPTS) {
        package->attempts++;
        add(package, name, klass);
    }
}

size_t class_sources_visit(size_t known,
                           void (*visit)(const char *package, const char *source, void *context),
                           void *context) {
    for (; sources != NULL && known < MOST_PACKAGES && sources->entries[known] != NULL; known++) {
        const char *entry = sources->entries[known];
        visit(entry, entry + strlen(entry) + 1, context);
    }
    return known;
}
