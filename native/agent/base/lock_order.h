// Every lock of the agent, in the order in which they may be taken: a thread that holds one waits
// only for those further down. Debug builds check this.
#pragma once

enum lock_name {
    // Bare locks, which their owners keep. A program's thread may be suspended while it holds one,
    // so a hook never waits for them for long.
    LOCK_ENTRY,           // Program threads that give the agent orders.
    LOCK_CONTROL,         // Any change to the recording. The loader's own locks come after it.
    LOCK_LOADER,          // Patching. It is taken inside the loader's lock, never around it.
    LOCK_DETOUR,          // Patching entries. The same holds for it.
    LOCK_INVENTORY_HOLD,  // The count of all blocks at exit.
    LOCK_INVENTORY_SHARD, // Several, by rising index.
    LOCK_WORKSPACE,       // Several, by rising index.
    LOCK_LIVE_SHARD,      // Several, by rising index.
    LOCK_SAMPLE_STORE,
    LOCK_RATE, // Only ever tried.

    // Held with signals put off, so the holder always runs on, and any hook may wait for it.
    LOCK_VM_DISCOVERY,
    LOCK_SNAPSHOTS,
    LOCK_LEDGER,
    LOCK_POLLED,
    LOCK_TRACE,
    LOCK_COLLECTIONS,
    LOCK_FRAME_NAMES,
    LOCK_LIBRARY_LIST,
    LOCK_STEP_CACHE,
    LOCK_CONSTANTS,
    LOCK_REGIONS,
    LOCK_NOTICES,

    LOCK_COUNT
};
