"""Gets a JVM's agent to listen, loading it first unless it is there already."""

import time
from typing import Literal

from recorder.agent.builds import SONAME, build_for, loaded_agent
from recorder.errors import RecorderError
from recorder.jvm.perfdata import read_counters
from recorder.jvm.phase import START_UP_SECONDS, require_running_jvm
from recorder.jvm.protocol import load_library, open_connection
from recorder.jvm.safety import require_hotspot
from recorder.target.placing import library_inside
from recorder.target.platform import platform_of
from recorder.target.process import Process


def make_agent_listen(process: Process, purpose: Literal["pools", "inspect"] | None = None) -> None:
    """`pools` needs a thread that only the JVM's own can start, and `inspect` a permission."""
    try:
        _load_agent(process, f"listen,{purpose}" if purpose else "listen")
    except RecorderError:
        # Whatever step failed, a process that is going away is the reason.
        if process.is_exiting():
            raise RecorderError(f"JVM {process.pid} has exited during the attach") from None
        raise


def _load_agent(process: Process, request: str) -> None:
    require_hotspot(process)
    require_running_jvm(process)
    platform = platform_of(process)
    loaded = loaded_agent(process)
    if loaded and platform.libc == "glibc":
        _load(process, SONAME, request)  # glibc finds a loaded library by it, even a deleted one.
    elif loaded and loaded.endswith(".so"):
        _load(process, loaded, request)
    else:
        with library_inside(process, build_for(platform)) as path:
            _load(process, path, request)


def _load(process: Process, path: str, request: str) -> None:
    deadline = time.monotonic() + START_UP_SECONDS
    while True:
        had_started = read_counters(process).get("sun.rt.createVmEndTime")
        try:
            with open_connection(process) as connection:
                return load_library(process, connection, path, request)
        except RecorderError as error:
            # Newer JDKs open the socket a little before they accept an agent.
            if "live phase" not in str(error):
                raise
            if had_started:
                raise RecorderError(f"JVM {process.pid} is ending, and takes no agent") from None
            if time.monotonic() > deadline:
                raise RecorderError(
                    f"JVM {process.pid} takes no agent now: it is still starting, or is ending"
                ) from None
        time.sleep(0.01)
