// Works out the step for an address that the cache does not know.
#include "elf/step.h"

#include "base/probe.h"
#include "elf/machine.h"
#include "elf/naming.h"

// By its code, since musl and the aarch64 kernel give it no entry in .eh_frame.
static bool is_signal_trampoline(uintptr_t pc) {
    char code[sizeof SIGNAL_TRAMPOLINE - 1];
    return probe_read(code, pc, sizeof code) && memcmp(code, SIGNAL_TRAMPOLINE, sizeof code) == 0;
}

static bool is_short_offset(const struct rule *rule) {
    return rule->kind == RULE_SAVED_AT_OFFSET && rule->offset < 0 && rule->offset >= INT16_MIN;
}

static void condense(const struct frame_rules *rules, bool is_signal_frame, struct step *step) {
    const struct rule *cfa = &rules->cfa;
    bool is_plain = !is_signal_frame && cfa->kind == RULE_IS_REGISTER &&
                    (cfa->register_number == DWARF_SP || cfa->register_number == DWARF_FP) &&
                    is_short_offset(&rules->return_address) &&
                    (rules->fp.kind == RULE_UNCHANGED || is_short_offset(&rules->fp));
    if (rules->return_address.kind == RULE_UNDEFINED) {
        step->kind = STEP_NOWHERE;
    } else if (is_plain) {
        step->kind = cfa->register_number == DWARF_SP ? STEP_FROM_SP : STEP_FROM_FP;
        step->cfa_offset = cfa->offset;
        step->return_offset = (int16_t)rules->return_address.offset;
        step->fp_offset = (int16_t)rules->fp.offset;
    } else {
        step->kind = STEP_BY_RULES;
    }
}

// Gives the start of the function, or 0.
static NEVER_INLINE uintptr_t read_eh_frame(const struct layout *layout, uintptr_t address,
                                            struct step *step) {
    struct eh_frame section = layout_eh_frame(layout);
    struct frame_description description;
    struct frame_rules rules;
    step->kind = STEP_BY_RECORD;
    if (!eh_frame_find(&section, address, &description)) {
        return 0;
    }
    if (frame_rules_at(&description, address, &rules)) {
        condense(&rules, description.is_signal_frame, step);
    }
    return description.start;
}

static bool is_agent(const struct layout *layout) {
#ifdef UNWIND_OWN_FRAMES // For tests, which link the unwinder into the program that it walks.
    (void)layout;
    return false;
#else
    return layout_holds(layout, (uintptr_t)step_learn, PF_X);
#endif
}

enum learned step_learn(uintptr_t address, struct step *step) {
    struct loaded_library library;
    *step = (struct step){.kind = STEP_OUT_OF_SIGNAL};
    if (!loaded_find(address, &library) || !layout_holds(&library.layout, address, PF_X)) {
        return TRAMPOLINE_MAY_BE_ANYWHERE && is_signal_trampoline(address + 1) ? LEARNED
                                                                               : LEARNED_NO_LIBRARY;
    }
    step->fingerprint = library.is_permanent ? 0 : library.fingerprint;
    if (!is_signal_trampoline(address + 1)) {
        uintptr_t function_start = read_eh_frame(&library.layout, address, step);
        if (!is_agent(&library.layout)) {
            step->frame = naming_frame(&library, address, function_start);
            if (step->frame == NO_CONSTANT) {
                return LEARNED_NO_NAME;
            }
        }
    }
    step_cache_store(address, step);
    return LEARNED;
}

bool step_rules(uintptr_t address, struct frame_rules *rules, bool *is_signal_frame) {
    struct loaded_library library;
    struct frame_description description;
    if (!loaded_find(address, &library)) {
        return false;
    }
    struct eh_frame section = layout_eh_frame(&library.layout);
    if (!eh_frame_find(&section, address, &description)) {
        return false;
    }
    *is_signal_frame = description.is_signal_frame;
    return frame_rules_at(&description, address, rules);
}
