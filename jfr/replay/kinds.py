"""The kinds of resource. One that is listed here gets sites, verdicts and every report."""

from jfr.replay.resource import Resource, Tracker


def _mapping_tracker() -> Tracker:
    from jfr.replay.mappings import MappingTracker  # Most recordings need not wait for this.

    return MappingTracker()


MALLOC = Resource(
    name="malloc",
    noun="block",
    part="malloc_in_use",
    is_in_allocator_totals=True,
    taken=("profiler.Malloc", "datadog.NativeMemoryAllocation"),
    given_back=("profiler.Free",),
    carried=("profiler.LiveBlock",),
    inherited=("profiler.Inherited",),
    peaks=("profiler.Peak",),
)

OTHER_KINDS = [
    Resource(
        name="mmap",
        noun="mapping",
        noun_in_verdicts="block",
        part="mappings",
        tracker=_mapping_tracker,
        tracked=("profiler.Mapping",),
    ),
]
