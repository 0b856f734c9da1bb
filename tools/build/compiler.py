"""Incremental compiling and linking of a shared library."""

import os
import shlex
import subprocess
import sys
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import BUILD, ROOT
from tools.build.toolchain import Toolchain

C_FLAGS = ("-std=c11", "-D_GNU_SOURCE", "-O2", "-g", "-fPIC", "-Wall", "-Wextra")


class BuildError(Exception):
    """A step failed. The message holds the tool's own output."""


def run_step(command: Sequence[str]) -> None:
    try:
        done = subprocess.run(command, cwd=ROOT, text=True, errors="replace", capture_output=True)
    except FileNotFoundError:
        raise BuildError(f"{command[0]} was not found: install a C compiler, or set CC") from None
    if done.returncode:
        raise BuildError((done.stdout + done.stderr).strip() or f"{shlex.join(command)} failed")
    sys.stderr.write(done.stderr)


def is_stale(product: Path, inputs: Iterable[Path]) -> bool:
    try:
        built = product.stat().st_mtime_ns
        return any(path.stat().st_mtime_ns > built for path in inputs)
    except FileNotFoundError:
        return True


def write_if_changed(path: Path, text: str) -> Path:
    """Keep the file's time when its content is the same, so that nothing is rebuilt for it."""
    if not path.exists() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return path


def compile_all(sources: Sequence[Path], toolchain: Toolchain, flags: Sequence[str]) -> list[Path]:
    work = BUILD / "objects" / toolchain.name
    compiler = [*toolchain.command, *flags]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        jobs = [pool.submit(_compile, source, work, compiler) for source in sources]
    if failures := [str(job.exception()) for job in jobs if job.exception()]:
        raise BuildError("\n".join(failures))

    return [job.result() for job in jobs]


def build_library(
    output: Path,
    sources: Sequence[Path],
    toolchain: Toolchain,
    flags: Sequence[str],
    link_flags: Sequence[str],
) -> Path:
    objects = compile_all(sources, toolchain, flags)
    work = BUILD / "objects" / toolchain.name
    linked = work / output.name
    link = [*toolchain.command, "-shared", *map(str, objects), *link_flags, "-o", str(linked)]
    recipe = write_if_changed(linked.with_suffix(".command"), shlex.join(link))
    if is_stale(linked, [recipe, *objects]):
        run_step(link)
    install(linked.read_bytes(), output)
    return output


def _compile(source: Path, work: Path, compiler: Sequence[str]) -> Path:
    relative = source.relative_to(ROOT)
    product = work / f"{relative}.o"
    rule = product.with_suffix(".d")
    command = [*compiler, "-MMD", "-MF", str(rule), "-c", str(relative), "-o", str(product)]
    recipe = write_if_changed(product.with_suffix(".command"), shlex.join(command))
    if not rule.exists() or is_stale(product, [recipe, source, *_prerequisites(rule)]):
        run_step(command)
    return product


def _prerequisites(rule: Path) -> list[Path]:
    _, _, names = rule.read_text().replace("\\\n", " ").partition(": ")
    return [ROOT / name for name in shlex.split(names.replace("'", r"\'"))]


def install(content: bytes, output: Path) -> None:
    """Replace by renaming: writing into a library would crash a process that has it loaded."""
    if output.exists() and output.read_bytes() == content:
        return
    output.parent.mkdir(parents=True, exist_ok=True)
    fresh = output.with_suffix(f".{os.getpid()}.so")
    fresh.write_bytes(content)
    fresh.chmod(0o755)
    fresh.replace(output)
