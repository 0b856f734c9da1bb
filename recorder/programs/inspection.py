"""Finds the program that a command names, and checks that it can load the agent."""

import os
import shutil
import stat

from recorder.errors import NotExecutableError, ProgramNotFoundError, RecorderError
from recorder.target.platform import Platform, platform_of_program, read_program

_LONGEST_SHEBANG = 256
_MOST_INTERPRETERS = 4


def find_program(name: str) -> str:
    """The file that a shell would run."""
    if found := shutil.which(name):
        return found
    if "/" in name and os.path.lexists(name):
        raise NotExecutableError(f"{name} is not an executable file")
    raise ProgramNotFoundError(f"{name or 'an empty name'}: no such program")


def platform_of_file(path: str, *, preloading: bool) -> Platform:
    """The platform of a program, or of a script's interpreter."""
    for _ in range(_MOST_INTERPRETERS + 1):
        try:
            if elf := read_program(path):
                platform = platform_of_program(elf, path, os.path.basename(os.path.realpath(path)))
                if preloading:
                    _require_no_privileges(path)
                return platform
            path = _interpreter_of(path)
        except FileNotFoundError:
            raise ProgramNotFoundError(f"the interpreter {path} does not exist") from None
        except OSError as error:
            raise NotExecutableError(f"cannot read {path}: {error.strerror}") from None
    raise NotExecutableError(f"{path} leads through too many interpreters")


def _interpreter_of(script: str) -> str:
    with open(script, "rb") as file:
        line = file.readline(_LONGEST_SHEBANG)
    if not line.startswith(b"#!") or not line[2:].split():
        raise NotExecutableError(f"{script} is neither a program nor a script with a #! line")
    return os.fsdecode(line[2:].split()[0])


def _require_no_privileges(path: str) -> None:
    """The loader ignores LD_PRELOAD, in silence, for a program that gains privileges."""
    if os.statvfs(path).f_flag & os.ST_NOSUID:
        return
    file = os.stat(path)
    if file.st_mode & stat.S_ISUID and file.st_uid != os.getuid():
        privilege = "is setuid"
    elif file.st_mode & stat.S_ISGID and file.st_gid != os.getgid():
        privilege = "is setgid"
    elif os.getuid() != 0 and _has_capabilities(path):
        privilege = "has file capabilities"
    else:
        return
    raise RecorderError(
        f"{path} {privilege}, so the loader would not load the agent: run a plain copy of it"
    )


def _has_capabilities(path: str) -> bool:
    try:
        return bool(os.getxattr(path, "security.capability"))
    except OSError:
        return False
