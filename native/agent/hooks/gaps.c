#include "hooks/gaps.h"

#include "base/notice.h"
#include "elf/loaded.h"
#include "elf/slots.h"
#include "elf/symbol_table.h"

#include <stdio.h>
#include <string.h>

static char foreign_sentence[NOTICE_MESSAGE_SIZE / 2];

static struct notice_list unwritable = {
    .code = "unpatched-library",
    .sentence = "A library could not be patched, so its calls are not seen, and blocks that it "
                "frees may look leaked. This applies to"};
static struct notice_list private = {
    .code = "private-allocator",
    .sentence = "A library is bound to another malloc than the rest of the process, so its "
                "allocations are not seen. This applies to"};
static struct notice_list foreign = {.code = "foreign-hooks", .sentence = foreign_sentence};

void gaps_note_unwritable(const struct dl_phdr_info *module) {
    notice_list_add(&unwritable, notice_library_name(module->dlpi_name));
}

static bool manages_pages(const struct layout *layout) {
    struct dl_phdr_info module = {.dlpi_addr = layout->bias,
                                  .dlpi_phdr = layout->headers,
                                  .dlpi_phnum = (Elf64_Half)layout->header_count};
    return slots_import(&module, "madvise");
}

// Such a hook is not chained. A tool that starts again would take ours for the function below it,
// and the two would call each other for ever.
static void note_foreign_hook(const struct dl_phdr_info *module, const char *tool) {
    char sentence[sizeof foreign_sentence];
    snprintf(sentence, sizeof sentence,
             "%.100s has put its own hooks on malloc and free, which may stay after it stops. "
             "Calls through them are not seen, unless you add the option `entries`. This applies "
             "to",
             tool);
    if (strcmp(sentence, foreign_sentence) != 0) {
        notice_list_raise(&foreign);
        memcpy(foreign_sentence, sentence, strlen(sentence) + 1);
    }
    notice_list_add(&foreign, notice_library_name(module->dlpi_name));
}

void gaps_note_bound_elsewhere(const struct dl_phdr_info *module, uintptr_t target, bool entries) {
    struct loaded_library owner;
    bool has_owner = loaded_find(target, &owner);
    if (has_owner && symbol_table_exports(&owner.layout, "malloc")) {
        if (!entries || !manages_pages(&owner.layout)) {
            notice_list_add(&private, notice_library_name(module->dlpi_name));
        }
    } else if (!entries) {
        note_foreign_hook(module, has_owner ? notice_library_name(owner.path) : "Another tool");
    }
}

void gaps_tell(void) {
    notice_list_raise(&unwritable);
    notice_list_raise(&private);
    notice_list_raise(&foreign);
}
