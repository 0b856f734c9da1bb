"""Finds the build of the agent that a process or a program needs."""

import os
from pathlib import Path

from recorder.errors import RecorderError
from recorder.target.platform import Platform, platform_of
from recorder.target.process import Process

SONAME = "libjfr-recorder.so"
FILE_PREFIX = "libjfr-recorder"
_LIBRARY_FOLDER = Path(__file__).resolve().parent.parent / "lib"


def build_for(platform: Platform) -> Path:
    """The agent's library for that processor and C library."""
    path = _LIBRARY_FOLDER / f"{FILE_PREFIX}-{platform.arch}-{platform.libc}.so"
    if not path.is_file():
        raise RecorderError(
            f"this installation has no agent for {platform}: install the wheel, "
            "which holds the builds for x86_64 and aarch64, with glibc and with musl"
        )
    return path


def installed_builds() -> list[str]:
    paths = sorted(_LIBRARY_FOLDER.glob(f"{FILE_PREFIX}-*.so"))
    return [path.stem.removeprefix(f"{FILE_PREFIX}-") for path in paths]


def own_platform() -> Platform:
    """The processor and C library of this Python."""
    return platform_of(Process.find(os.getpid()))


def agent_path() -> Path:
    """The agent's library for this machine, as `-agentpath` wants it."""
    return build_for(own_platform())


def loaded_agent(process: Process) -> str | None:
    """The path under which the process has loaded an agent, if it has."""
    return next((m.path for m in process.mappings(FILE_PREFIX) if FILE_PREFIX in m.name), None)
