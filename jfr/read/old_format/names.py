"""The names that later JDKs gave to the types and fields of format 0.9."""

_ROOT = "http://www.oracle.com/hotspot/"

_EVENTS = {
    "jdk/java/error_throw": "JavaErrorThrow",
    "jdk/java/exception_throw": "JavaExceptionThrow",
    "jdk/java/file_read": "FileRead",
    "jdk/java/file_write": "FileWrite",
    "jdk/java/socket_read": "SocketRead",
    "jdk/java/socket_write": "SocketWrite",
    "jdk/java/statistics/throwables": "ExceptionStatistics",
    "jdk/java/x509_certificate": "X509Certificate",
    "jfr-info/recordings/recording": "ActiveRecording",
    "jfr-info/recordings/recording_setting": "ActiveSetting",
    "jvm/java/monitor_enter": "JavaMonitorEnter",
    "jvm/java/monitor_wait": "JavaMonitorWait",
    "jvm/java/object_alloc_in_new_TLAB": "ObjectAllocationInNewTLAB",
    "jvm/java/object_alloc_outside_TLAB": "ObjectAllocationOutsideTLAB",
    "jvm/java/old_object": "OldObjectSample",
    "jvm/java/statistics/class_loading": "ClassLoadingStatistics",
    "jvm/java/statistics/thread_allocation": "ThreadAllocationStatistics",
    "jvm/java/statistics/threads": "JavaThreadStatistics",
    "jvm/java/thread_end": "ThreadEnd",
    "jvm/java/thread_park": "ThreadPark",
    "jvm/java/thread_sleep": "ThreadSleep",
    "jvm/java/thread_start": "ThreadStart",
    "jvm/os/information": "OSInformation",
    "jvm/os/initial_environment_variable": "InitialEnvironmentVariable",
    "jvm/os/memory/physical_memory": "PhysicalMemory",
    "jvm/os/processor/context_switch_rate": "ThreadContextSwitchRate",
    "jvm/os/processor/cpu_information": "CPUInformation",
    "jvm/os/processor/cpu_load": "CPULoad",
    "jvm/os/processor/cpu_tsc": "CPUTimeStampCounter",
    "jvm/os/system_process": "SystemProcess",
    "jvm/vm/class/load": "ClassLoad",
    "jvm/vm/class/unload": "ClassUnload",
    "jvm/vm/code_cache/config": "CodeCacheConfiguration",
    "jvm/vm/code_cache/full": "CodeCacheFull",
    "jvm/vm/code_cache/stats": "CodeCacheStatistics",
    "jvm/vm/code_sweeper/config": "CodeSweeperConfiguration",
    "jvm/vm/code_sweeper/stats": "CodeSweeperStatistics",
    "jvm/vm/code_sweeper/sweep": "SweepCodeCache",
    "jvm/vm/compiler/compilation": "Compilation",
    "jvm/vm/compiler/config": "CompilerConfiguration",
    "jvm/vm/compiler/failure": "CompilationFailure",
    "jvm/vm/compiler/phase": "CompilerPhase",
    "jvm/vm/compiler/stats": "CompilerStatistics",
    "jvm/vm/flag/boolean": "BooleanFlag",
    "jvm/vm/flag/boolean_changed": "BooleanFlagChanged",
    "jvm/vm/flag/double": "DoubleFlag",
    "jvm/vm/flag/double_changed": "DoubleFlagChanged",
    "jvm/vm/flag/int": "IntFlag",
    "jvm/vm/flag/int_changed": "IntFlagChanged",
    "jvm/vm/flag/long": "LongFlag",
    "jvm/vm/flag/long_changed": "LongFlagChanged",
    "jvm/vm/flag/string": "StringFlag",
    "jvm/vm/flag/string_changed": "StringFlagChanged",
    "jvm/vm/flag/uint": "UnsignedIntFlag",
    "jvm/vm/flag/uint_changed": "UnsignedIntFlagChanged",
    "jvm/vm/flag/ulong": "UnsignedLongFlag",
    "jvm/vm/flag/ulong_changed": "UnsignedLongFlagChanged",
    "jvm/vm/gc/collector/g1_garbage_collection": "G1GarbageCollection",
    "jvm/vm/gc/collector/garbage_collection": "GarbageCollection",
    "jvm/vm/gc/collector/old_garbage_collection": "OldGarbageCollection",
    "jvm/vm/gc/collector/parold_garbage_collection": "ParallelOldGarbageCollection",
    "jvm/vm/gc/collector/young_garbage_collection": "YoungGarbageCollection",
    "jvm/vm/gc/configuration/gc": "GCConfiguration",
    "jvm/vm/gc/configuration/heap": "GCHeapConfiguration",
    "jvm/vm/gc/configuration/survivor": "GCSurvivorConfiguration",
    "jvm/vm/gc/configuration/tlab": "GCTLABConfiguration",
    "jvm/vm/gc/configuration/young_generation": "YoungGenerationConfiguration",
    "jvm/vm/gc/detailed/allocation_requiring_gc": "AllocationRequiringGC",
    "jvm/vm/gc/detailed/concurrent_mode_failure": "ConcurrentModeFailure",
    "jvm/vm/gc/detailed/evacuation_failed": "EvacuationFailed",
    "jvm/vm/gc/detailed/evacuation_info": "EvacuationInformation",
    "jvm/vm/gc/detailed/object_count": "ObjectCount",
    "jvm/vm/gc/detailed/object_count_after_gc": "ObjectCountAfterGC",
    "jvm/vm/gc/detailed/promotion_failed": "PromotionFailed",
    "jvm/vm/gc/heap/metaspace_summary": "MetaspaceSummary",
    "jvm/vm/gc/heap/ps_summary": "PSHeapSummary",
    "jvm/vm/gc/heap/summary": "GCHeapSummary",
    "jvm/vm/gc/metaspace/allocation_failure": "MetaspaceAllocationFailure",
    "jvm/vm/gc/metaspace/chunk_free_list_summary": "MetaspaceChunkFreeListSummary",
    "jvm/vm/gc/metaspace/gc_threshold": "MetaspaceGCThreshold",
    "jvm/vm/gc/metaspace/out_of_memory": "MetaspaceOOM",
    "jvm/vm/gc/phases/pause": "GCPhasePause",
    "jvm/vm/gc/phases/pause_level_1": "GCPhasePauseLevel1",
    "jvm/vm/gc/phases/pause_level_2": "GCPhasePauseLevel2",
    "jvm/vm/gc/phases/pause_level_3": "GCPhasePauseLevel3",
    "jvm/vm/gc/reference/statistics": "GCReferenceStatistics",
    "jvm/vm/info": "JVMInformation",
    "jvm/vm/initial_system_property": "InitialSystemProperty",
    "jvm/vm/prof/execution_sample": "ExecutionSample",
    "jvm/vm/prof/execution_sampling_info": "ExecutionSampling",
    "jvm/vm/runtime/execute_vm_operation": "ExecuteVMOperation",
    "jvm/vm/runtime/shutdown": "Shutdown",
    "jvm/vm/runtime/thread_dump": "ThreadDump",
}

#: By the end of a type's new name. "" is for every type.
_FIELDS = {
    "": {
        "allocRegionsUsedAfter": "allocationRegionsUsedAfter",
        "allocRegionsUsedBefore": "allocationRegionsUsedBefore",
        "compileID": "compileId",
        "new_value": "newValue",
        "old_value": "oldValue",
        "sweepIndex": "sweepId",
    },
    ".ActiveRecording": {"duration": "recordingDuration", "startTime": "recordingStart"},
    ".CompilationFailure": {"failure": "failureMessage"},
    ".ExecutionSample": {"thread": "sampledThread"},
    ".JavaMonitorEnter": {"klass": "monitorClass"},
    ".JavaMonitorWait": {"klass": "monitorClass"},
    ".ObjectAllocationInNewTLAB": {"class": "objectClass"},
    ".ObjectAllocationOutsideTLAB": {"class": "objectClass"},
    ".ObjectCount": {"class": "objectClass"},
    ".ObjectCountAfterGC": {"class": "objectClass"},
    ".ThreadPark": {"klass": "parkedClass"},
    ".types.Method": {"class": "type", "signature": "descriptor"},
    ".types.StackFrame": {"bci": "bytecodeIndex", "line": "lineNumber"},
}

_CONSTANTS = {"Class": "java.lang.Class", "UTF8": "jdk.types.Symbol"}


def event_name(uri: str) -> str:
    """One that no later JDK has keeps its address for a name, as in JMC."""
    known = _EVENTS.get(uri.removeprefix(_ROOT))
    return f"jdk.{known}" if known else uri


def constant_name(name: str) -> str:
    return _CONSTANTS.get(name, f"jdk.types.{name}")


def field_name(owner: str, name: str) -> str:
    renamed = (
        names[name] for end, names in _FIELDS.items() if owner.endswith(end) and name in names
    )
    return next(renamed, name)
