// What the JVM says about itself.
#include "hotspot/hotspot.h"
#include "hotspot/load.h"
#include "hotspot/structs.h"

static const char *static_text(const char *field) {
    uintptr_t address = vm_static_field(field);
    return address ? (const char *)load_word(address) : NULL;
}

static struct vm_words static_words(const char *list_field, const char *count_field) {
    uintptr_t list = vm_static_field(list_field);
    uintptr_t count = vm_static_field(count_field);
    return list && count ? (struct vm_words){(const char *const *)load_word(list), load_i32(count)}
                         : (struct vm_words){0};
}

struct vm_about vm_about(void) {
    return (struct vm_about){
        .version = static_text("Abstract_VM_Version::_s_internal_vm_info_string"),
        .command = static_text("Arguments::_java_command"),
        .arguments = static_words("Arguments::_jvm_args_array", "Arguments::_num_jvm_args"),
        .flags = static_words("Arguments::_jvm_flags_array", "Arguments::_num_jvm_flags"),
    };
}
