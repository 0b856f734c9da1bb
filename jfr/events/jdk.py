"""The JDK's own event types that JMC's pages look for."""

from dataclasses import dataclass
from typing import Annotated

from jfr.format.declare import Address, Bytes, EpochMillis, Label, Millis, Ticks, event


@event("jdk.ActiveSetting", label="Recording Setting", category="Flight Recorder")
@dataclass(frozen=True)
class ActiveSetting:
    """One option of the recording. `id` is the id of the event type that it applies to."""

    startTime: Ticks
    id: Annotated[int, Label("Event Id")]
    name: Annotated[str, Label("Setting Name")]
    value: Annotated[str, Label("Setting Value")]


@event("jdk.ActiveRecording", label="Flight Recording", category="Flight Recorder")
@dataclass(frozen=True)
class ActiveRecording:
    """The recording's name and bounds. 2**63 - 1 means no bound."""

    startTime: Ticks
    id: int
    name: str
    destination: str | None
    maxAge: Millis
    flushInterval: Millis
    maxSize: Bytes
    recordingStart: EpochMillis
    recordingDuration: Millis


@event("jdk.JVMInformation", label="JVM Information", category="Java Virtual Machine")
@dataclass(frozen=True)
class JVMInformation:
    startTime: Ticks
    jvmName: Annotated[str | None, Label("JVM Name")]
    jvmVersion: Annotated[str | None, Label("JVM Version")]
    jvmArguments: Annotated[str | None, Label("JVM Command Line Arguments")]
    jvmFlags: Annotated[str | None, Label("JVM Settings File Arguments")]
    javaArguments: Annotated[str | None, Label("Java Application Arguments")]
    jvmStartTime: Annotated[EpochMillis, Label("JVM Start Time")]
    pid: Annotated[int, Label("Process Identifier")]


@event("jdk.OSInformation", label="OS Information", category="Operating System")
@dataclass(frozen=True)
class OSInformation:
    startTime: Ticks
    osVersion: Annotated[str, Label("OS Version")]


@event("jdk.NativeLibrary", category=("Java Virtual Machine", "Runtime"))
@dataclass(frozen=True)
class NativeLibrary:
    startTime: Ticks
    name: str
    baseAddress: Address
    topAddress: Address


@event("jdk.ResidentSetSize", category=("Java Virtual Machine", "Memory"))
@dataclass(frozen=True)
class ResidentSetSize:
    startTime: Ticks
    size: Annotated[Bytes, Label("Resident Set Size")]
    peak: Annotated[Bytes, Label("Resident Set Size Peak Value")]


@event("jdk.JavaThreadStatistics", category=("Java Application", "Statistics"))
@dataclass(frozen=True)
class JavaThreadStatistics:
    startTime: Ticks
    activeCount: Annotated[int, Label("Active Threads")]
    daemonCount: Annotated[int, Label("Daemon Threads")]
    accumulatedCount: Annotated[int, Label("Accumulated Threads")]
    peakCount: Annotated[int, Label("Peak Threads")]


@event("jdk.ClassLoadingStatistics", category=("Java Application", "Statistics"))
@dataclass(frozen=True)
class ClassLoadingStatistics:
    """Both count from the JVM's start."""

    startTime: Ticks
    loadedClassCount: int
    unloadedClassCount: int
