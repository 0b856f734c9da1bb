"""Runs a command as a container runtime would: own root, mounts and pids, and another user."""

import functools
import os
import shlex
from pathlib import Path

from tests.support.commands import run
from tests.support.skips import cannot_run_here, require_program

UID = 4321
_SYSTEM = ("/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc")
_NAMESPACES = ("--mount", "--pid", "--net", "--ipc", "--fork", "--kill-child")


@functools.cache
def _can_unshare() -> bool:
    return run([require_program("unshare"), *_NAMESPACES, "true"], status=None).returncode == 0


def require_root() -> None:
    if os.geteuid() != 0:
        cannot_run_here("acting as another user needs root")


def require_namespaces() -> None:
    require_root()
    if not _can_unshare():
        cannot_run_here("this machine does not allow new namespaces")


def as_user(uid: int = UID) -> list[str]:
    return [require_program("setpriv"), f"--reuid={uid}", f"--regid={uid}", "--clear-groups"]


def in_container(root: Path, command, *, uid=UID, setup="", read_only=False, wrapper=()):
    """A command whose program is pid 1. It sees the system's folders and those that it names.

    `setup` is shell code, run as root in the new root folder. The mounts end with the program.
    """
    require_namespaces()
    root.mkdir()
    words = [str(word) for word in command]
    steps = [f"mount -t tmpfs -o mode=755 root {shlex.quote(str(root))}"]
    steps += [f"cd {shlex.quote(str(root))}", "umask 022", "mkdir -p tmp proc dev old"]
    steps += ["mount -t tmpfs tmp tmp", "mount -t proc proc proc"]
    steps += ["mount -t tmpfs -o mode=755 dev dev"]
    steps += [f"touch dev/{n}; mount --bind /dev/{n} dev/{n}" for n in ("null", "urandom")]
    for folder in filter(os.path.exists, _SYSTEM):
        steps.append(_bind(folder, folder))
    for index, word in enumerate(words):
        if word.startswith("/") and not word.startswith(_SYSTEM):
            folder = _installation(Path(word))
            words[index] = f"/app{index}/{Path(word).relative_to(folder)}"
            steps.append(_bind(folder, f"/app{index}"))
    steps += [setup, "pivot_root . old", "cd /", "umount -l old"]
    steps += ["mount -o remount,bind,ro /"] if read_only else []
    steps.append("exec " + shlex.join([*(as_user(uid) if uid else ()), *wrapper, *words]))
    # A change of user clears the signal that --kill-child relies on.
    script = "\n".join(steps).replace("--clear-groups", "--clear-groups --pdeathsig=KILL")
    return ["unshare", *_NAMESPACES, "sh", "-ec", script]


def pid_inside(target) -> int:
    """The pid, in our namespace, of the program that `in_container` started."""
    return int(Path(f"/proc/{target.pid}/task/{target.pid}/children").read_text())


def _bind(source, destination) -> str:
    there = shlex.quote(f".{destination}")
    return f"mkdir -p {there}; mount --bind -o ro {shlex.quote(str(source))} {there}"


def _installation(path: Path) -> Path:
    """The folder that holds a path and all that it needs."""
    if path.name != "java":
        return path if path.is_dir() else path.parent
    return next((p for p in path.parents if (p / "conda-meta").exists()), path.parent.parent)
