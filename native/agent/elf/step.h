// Works out the step for an address that the cache does not know. Any thread, within a walk.
#pragma once

#include "elf/frame_rules.h"
#include "elf/step_cache.h"

enum learned {
    LEARNED,
    LEARNED_NO_LIBRARY,
    LEARNED_NO_NAME
};

// `address` lies inside the frame's current instruction. What is learned goes into the cache.
enum learned step_learn(uintptr_t address, struct step *step);
// For STEP_BY_RULES.
bool step_rules(uintptr_t address, struct frame_rules *rules, bool *is_signal_frame);
