"""The large recordings, and release 1.0.0's reader. Each is made once, and kept in `build/`."""

import os
import sys
import time
from pathlib import Path

from benchmarks.agent.real_work import LIBRARIES
from benchmarks.reading import record
from tests.support import Target, c_program, java_command, maven_jars, recorder, require_jdk, run
from tests.support.attaching import QUIET_JVM, ready
from tools import ROOT
from tools.cache import cached_folder

PROGRAMS = ROOT / "benchmarks" / "agent" / "programs"
RELEASE = "a1f058f"
BUILD_READER = (
    "from tools import ROOT;"
    "from tools.build.declarations import declare_decoder;"
    "from tools.build.decoder import build_decoder;"
    "from tools.build.toolchain import host_toolchain;"
    "declare_decoder(ROOT); build_decoder(host_toolchain())"
)


def released_reader() -> list[object]:
    """The command of a Python that imports that release's `jfr`."""

    def build(folder: Path) -> None:
        run(["git", "archive", "--output", folder / "sources.tar", RELEASE], cwd=ROOT)
        run(["tar", "--extract", "--file", "sources.tar"], cwd=folder)
        run([sys.executable, "-c", BUILD_READER], cwd=folder)
        run([sys.executable, "-m", "compileall", "-q", "jfr"], cwd=folder)

    return ["env", "-C", cached_folder("released-reader", [RELEASE], build), sys.executable]


def many_stacks(count: int, depth: int) -> Path:
    def make(folder: Path) -> None:
        program = c_program(PROGRAMS / "branching.c", "-O2")
        recorder("run", "nativemem=0,memlimit=2g", "--", program, count, depth, cwd=folder)

    return cached_folder("many-stacks", [count, depth], make) / "out.jfr"


def every_malloc(events: int) -> Path:
    folder = cached_folder("every-malloc", [events], lambda e: record(events, "0", e / "out.jfr"))
    return folder / "out.jfr"


def of_javac(megabytes: int) -> Path:
    """The JDK's recording of its compiler, with frequent samples of time and of allocations."""

    def make(folder: Path) -> None:
        events = "jdk.ExecutionSample#period=1ms,jdk.ObjectAllocationInNewTLAB#enabled=true"
        flags = [
            f"-XX:StartFlightRecording=settings=profile,{events},filename=out.jfr,maxsize=0",
            f"-XX:FlightRecorderOptions=repository={folder / 'chunks'}",
            *("-XX:TLABSize=128k", "-XX:-ResizeTLAB"),
        ]
        source, jars = PROGRAMS / "RealWork.java", maven_jars(*LIBRARIES)
        command = java_command(require_jdk(17), source, "javac", flags=flags, jars=jars, release=17)
        with Target(command, cwd=folder) as jvm:
            ready(jvm)
            while sum(e.stat().st_size for e in folder.glob("chunks/*/*.jfr")) < megabytes * 10**6:
                jvm.ask("run 0 1000", "done")
            jvm.finish()

    return cached_folder("javac-recording", [megabytes], make) / "out.jfr"


def rotated_files(count: int) -> Path:
    def make(folder: Path) -> None:
        options = "nativemem=64k,rotate=1k,flush=10ms,file=out.jfr"
        command = java_command(
            require_jdk(17), "Service", "healthy", flags=QUIET_JVM, agent=options
        )
        with Target(command, cwd=folder):
            while len(os.listdir(folder)) < count:
                time.sleep(0.05)

    return cached_folder("rotated-files", [count], make)
