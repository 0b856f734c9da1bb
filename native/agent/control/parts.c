#include "control/parts.h"

#include "allocations/sampler.h"
#include "children/children.h"
#include "classes/classes.h"
#include "constants/table.h"
#include "description/description.h"
#include "description/java_code.h"
#include "description/jvm.h"
#include "description/libraries.h"
#include "description/statistics.h"
#include "detour/detour.h"
#include "elf/modules.h"
#include "functions/functions.h"
#include "hooks/loader.h"
#include "hooks/loader_heap.h"
#include "inspection/results.h"
#include "mappings/mappings.h"
#include "output/destination.h"
#include "output/writer.h"
#include "pools/pools.h"
#include "process/process.h"
#include "process/survivors.h"
#include "process/touched.h"
#include "reachability/reachability.h"
#include "resources/collections.h"
#include "resources/events.h"
#include "stack/identity.h"
#include "stack/workspace.h"
#include "threads/threads.h"
#include "trace/trace.h"

// They start in this order, and stop in the opposite one.
static const struct part *const parts[] = {
    // What a hook needs.
    &functions_part,
    &constants_part,
    &modules_part,
    &stack_part,
    &thread_names_part,
    &resources_part,
    &allocations_part,
    &workspaces_part,
    // Nothing is patched for a file that cannot be made.
    &destination_part,
    // Every free is hooked before sampling begins. This also finds the JVM.
    &loader_part,
    &detour_part,
    // The other events.
    &description_part,
    &jvm_part,
    &java_code_part,
    &libraries_part,
    &collections_part,
    &mappings_part,
    &threads_part,
    &classes_part,
    &pools_part,
    &trace_part,
    &children_part,
    &survivors_part,
    &process_part,
    &touched_part,
    &results_part,
    &reachability_part,
    &loader_heap_part,
    // After those, so that the counts and notices cover the same flush.
    &statistics_part,
    // It writes the first chunk.
    &writer_part,
};

bool parts_start_all(const struct options *options, struct failure *failure) {
    return parts_start(parts, COUNT_OF(parts), options, failure);
}
