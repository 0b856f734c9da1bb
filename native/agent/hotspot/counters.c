// The JVM's performance counters, which jstat shows.
#include "hotspot/hotspot.h"

#include "hotspot/load.h"
#include "hotspot/structs.h"

#include <string.h>

uintptr_t vm_counter(const char *name) {
    uintptr_t prologue_at = vm_static_field("PerfMemory::_prologue");
    uintptr_t top_at = vm_static_field("PerfMemory::_top");
    int32_t first_at = vm_field_offset("PerfDataPrologue::entry_offset");
    int32_t length_at = vm_field_offset("PerfDataEntry::entry_length");
    int32_t name_at = vm_field_offset("PerfDataEntry::name_offset");
    int32_t value_at = vm_field_offset("PerfDataEntry::data_offset");
    int32_t header_size = vm_type_size("PerfDataEntry");
    if (!prologue_at || !top_at || !load_word(prologue_at) ||
        (first_at | length_at | name_at | value_at | header_size) < 0) {
        return 0;
    }
    uintptr_t prologue = load_word(prologue_at);
    uintptr_t top = load_word(top_at);
    size_t name_size = strlen(name) + 1;
    uintptr_t entry = prologue + load_u32(prologue + first_at);
    while (entry + header_size <= top) {
        uint32_t length = load_u32(entry + length_at);
        uintptr_t text = entry + load_u32(entry + name_at);
        uintptr_t value = entry + load_u32(entry + value_at);
        if (length == 0) {
            break; // Another thread is writing this entry.
        }
        if (text + name_size <= top && value > text && value + sizeof(int64_t) <= top &&
            memcmp((const void *)text, name, name_size) == 0) {
            return value;
        }
        entry += length;
    }
    return 0;
}
