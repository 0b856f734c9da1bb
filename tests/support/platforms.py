"""Builds for other C libraries and processors, and the means to run programs on them."""

import fcntl
import functools
import platform
import shlex
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest

from tests.support.jdks import Jdk
from tests.support.skips import cannot_run_here, require_program
from tools import BUILD, ROOT
from tools.build.agent import SOURCES, agent_path, build_agent, schema_inputs
from tools.build.compiler import install, is_stale
from tools.build.toolchain import cross_toolchain, host_platform
from tools.cache import cached_folder
from tools.commands.wheel import wheel_path
from tools.provision import AARCH64_JDKS, AARCH64_ROOT, OLD_GLIBC_ROOT


@dataclass(frozen=True)
class System:
    """`flags` link a program for this system, and `runner` goes before it."""

    platform: str
    flags: tuple[str, ...] = ()
    runner: tuple[str, ...] = ()

    @property
    def compiler(self) -> tuple[str, ...]:
        return cross_toolchain(self.platform).command

    def command(self, program: Path, env: dict[str, object]) -> list[object]:
        """An emulator is told the variables, or it would preload the agent into itself."""
        settings = [f"{name}={value}" for name, value in env.items()]
        if self.platform.startswith("aarch64"):
            # Its option splits at commas, so other variables pass through the environment.
            preload = [word for s in settings if s.startswith("LD_") for word in ("-E", s)]
            others = [s for s in settings if not s.startswith("LD_")]
            return ["env", *others, *self.runner, *preload, program]
        return ["env", *settings, *self.runner, program]


@functools.cache
def released_agent(target: str) -> Path:
    """The build that a wheel holds. Those for other platforms go where `recorder` finds them."""
    pytest.importorskip("ziglang")
    into = BUILD / "wheel" if target == host_platform() else ROOT
    wheel = wheel_path(host_platform())
    BUILD.mkdir(exist_ok=True)
    with open(BUILD / f"{target}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if is_stale(wheel, [*SOURCES.rglob("*"), *schema_inputs()]):
            return build_agent(cross_toolchain(target), into=into, strict=True)
        with zipfile.ZipFile(wheel) as archive:  # It takes a minute to build each again.
            install(archive.read(str(agent_path(target, Path()))), agent_path(target, into))
    return agent_path(target, into)


def system(target: str) -> System:
    """A real C library of that platform: for x86-64 glibc, the oldest that is supported."""
    if platform.machine() != "x86_64":
        cannot_run_here("the other platforms are emulated from x86-64")
    flags = ("-dynamic",) if target.endswith("musl") else ()
    if target.startswith("aarch64"):
        runner = (require_program("qemu-aarch64"), "-L", str(_installed(AARCH64_ROOT)))
        return System(target, flags, runner)
    if target.endswith("musl"):
        require_program("musl-gcc")
        return System(target, flags)
    libraries = _installed(OLD_GLIBC_ROOT) / "lib64"
    loader = (str(libraries / "ld-linux-x86-64.so.2"), "--library-path", str(libraries))
    return System(target, flags, loader)


def aarch64_jdk(version: int) -> Jdk:
    """A runtime behind a `java` that runs it under qemu-user."""
    runner = system("aarch64-glibc").runner
    command = shlex.join([*runner, str(_installed(AARCH64_JDKS[version]) / "bin" / "java")])

    def write_launcher(home: Path) -> None:
        (home / "bin").mkdir()
        (home / "bin" / "java").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
        (home / "bin" / "java").chmod(0o755)

    return Jdk(
        f"aarch64-jdk{version}", version, cached_folder("aarch64-jdk", [command], write_launcher)
    )


def _installed(folder: Path) -> Path:
    return folder if folder.exists() else pytest.skip(f"{folder} is missing: run ./dev setup")
