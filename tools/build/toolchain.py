"""The platforms that the agent is built for, and the compiler for each."""

import os
import platform
import shlex
import sysconfig
from dataclasses import dataclass
from importlib import metadata
from pathlib import Path

from tools import ROOT

OLDEST_GLIBC = "2.17"
ARCHITECTURES = ("x86_64", "aarch64")
PLATFORMS = tuple(f"{arch}-{libc}" for arch in ARCHITECTURES for libc in ("glibc", "musl"))


@dataclass(frozen=True)
class Toolchain:
    """A compiler command, and the platform (`x86_64-glibc`) that its output runs on."""

    name: str
    platform: str
    command: tuple[str, ...]


def host_platform() -> str:
    is_musl = "musl" in (sysconfig.get_config_var("HOST_GNU_TYPE") or "")
    return f"{platform.machine()}-{'musl' if is_musl else 'glibc'}"


def host_toolchain() -> Toolchain:
    """The machine's own compiler: `$CC`, or `cc`."""
    return Toolchain("host", host_platform(), tuple(shlex.split(os.environ.get("CC", "cc"))))


def cross_toolchain(target: str) -> Toolchain:
    """Zig's clang, which carries the headers and symbol lists of every libc."""
    arch, libc = target.split("-")
    triple = f"{arch}-linux-{'musl' if libc == 'musl' else f'gnu.{OLDEST_GLIBC}'}"
    # Released builds should not name the folder that they were made in.
    options: tuple[str, ...] = ("-target", triple, f"-ffile-prefix-map={ROOT}=.")
    # Zig first builds its runtime for each way of linking, and by default a sanitizer's too.
    options += ("-O2", "-fno-sanitize=all")
    return Toolchain(target, target, (str(_zig()), "cc", *options))


def _zig() -> Path:
    """The program itself. Starting it through Python would add a fifth to a build."""
    return Path(str(metadata.distribution("ziglang").locate_file("ziglang/zig")))


def wheel_tag(target: str) -> str:
    arch, libc = target.split("-")
    if libc == "musl":
        return f"musllinux_1_2_{arch}"
    return f"manylinux_{OLDEST_GLIBC.replace('.', '_')}_{arch}"
