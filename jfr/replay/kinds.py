"""The kinds of resource. One that is listed here gets sites, verdicts and every report."""

from jfr.replay.resource import Resource, Tracker


def _mapping_tracker() -> Tracker:
    from jfr.replay.mappings import MappingTracker  # Most recordings need not wait for this.

    return MappingTracker()


def _thread_tracker() -> Tracker:
    from jfr.replay.runtime import ThreadTracker

    return ThreadTracker()


def _class_tracker() -> Tracker:
    from jfr.replay.runtime import ClassTracker

    return ClassTracker()


def _child_tracker() -> Tracker:
    from jfr.replay.children import ChildTracker

    return ChildTracker()


def _pool_tracker() -> Tracker:
    from jfr.replay.pools import PoolTracker

    return PoolTracker()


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
    Resource(
        name="pool",
        noun="pooled buffer",
        noun_in_verdicts="buffer",
        part="malloc_in_use",
        remedy=(
            "Release each buffer on every path, in a finally block, or pass it on to code that "
            "does: release() or ReferenceCountUtil.release() for Netty, close() for Arrow."
        ),
        # Netty 4.2 writes the others into the JDK's recordings.
        taken=("profiler.PoolBuffer", "io.netty.AllocateBuffer"),
        given_back=("profiler.PoolRelease", "io.netty.FreeBuffer", "io.netty.ReallocateBuffer"),
        carried=("profiler.LivePoolBuffer",),
        key="id",
        others_key="address",
        tracker=_pool_tracker,
        tracked=("profiler.PoolBuffer", "profiler.LivePoolBuffer", "io.netty.AllocateBuffer"),
    ),
    Resource(
        name="threads",
        noun="thread",
        part="thread_stacks",
        remedy=(
            "Share one executor, client or timer, or shut down each one that is made here. If the "
            "threads are stuck, jcmd PID Thread.print shows where."
        ),
        only_growth_counts=True,
        taken=("profiler.ThreadStarted",),
        given_back=("profiler.ThreadEnded",),
        carried=("profiler.LiveThread",),
        key="id",
        tracker=_thread_tracker,
        tracked=("profiler.ThreadStarted", "profiler.LiveThread"),
    ),
    Resource(
        name="classes",
        noun="class",
        part="jvm",
        remedy=(
            "A class is unloaded only with its loader, which any of its objects keeps alive. Reuse "
            "the loader or the generated class, or find what keeps old loaders with recorder "
            "inspect --heap-dump: often a cache, a ThreadLocal or a thread. -XX:MaxMetaspaceSize "
            "bounds the growth."
        ),
        only_growth_counts=True,
        taken=("profiler.ClassDefined",),
        given_back=("profiler.ClassUnloaded",),
        carried=("profiler.LiveClass",),
        key="id",
        tracker=_class_tracker,
        tracked=("profiler.ClassNames",),
    ),
    Resource(
        name="children",
        noun="child process",
        part="children",
        remedy=(
            "End each process that is started here, with its descendants, and wait for it: call "
            "destroy() and waitFor(), or the close() or quit() of what wraps it."
        ),
        only_growth_counts=True,
        tracker=_child_tracker,
        tracked=("profiler.Child",),
    ),
]
