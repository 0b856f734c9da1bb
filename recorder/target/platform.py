"""Tells which processor and C library a process or a program file uses."""

import os
from dataclasses import dataclass

from recorder.errors import RecorderError
from recorder.target.elf import Elf, read_elf
from recorder.target.process import Process, access_error

_LOADER_PREFIXES = ("ld-linux", "ld-musl", "ld-2.")


@dataclass(frozen=True)
class Platform:
    arch: str
    libc: str

    def __str__(self) -> str:
        return f"{self.arch} with {self.libc}"


def is_loader(file_name: str) -> bool:
    """Whether a file of that name is the dynamic loader."""
    return file_name.startswith(_LOADER_PREFIXES)


def read_program(path: str) -> Elf | None:
    with open(path, "rb") as file:
        return read_elf(lambda offset, size: os.pread(file.fileno(), size, offset))


def platform_of_program(elf: Elf, subject: str, file_name: str) -> Platform:
    """Refuses what cannot load the agent. `subject` names the program in the message."""
    if elf.arch is None:
        raise RecorderError(f"{subject} is no x86-64 or aarch64 program, which the agent needs")
    loader = elf.interpreter or (file_name if is_loader(file_name) else None)
    if loader is None:
        raise RecorderError(
            f"{subject} is statically linked, so it cannot load the agent: link it dynamically"
        )
    return Platform(elf.arch, "musl" if "musl" in loader.rpartition("/")[2] else "glibc")


def platform_of(process: Process) -> Platform:
    link = f"/proc/{process.pid}/exe"
    try:
        elf, file_name = read_program(link), os.path.basename(os.readlink(link))
    except FileNotFoundError:
        process.require_running()
        raise RecorderError(
            f"process {process.pid} is part of the kernel, or its first thread has ended: "
            "it cannot be attached to"
        ) from None
    except OSError as error:
        raise access_error(process.pid, error) from None
    return platform_of_program(elf or Elf(arch=None), f"process {process.pid}", file_name)
