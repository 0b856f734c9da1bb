"""How each profiler is started: with the JVM, or by attaching to it."""

import contextlib
import functools
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from tests.support import agent_path, maven_jars, require_program, run
from tools.build.toolchain import host_platform
from tools.cache import cached_folder

ASYNC_PROFILER_VERSION = "4.5"
OURS, PEER, PLAIN = "jfr-recorder", "async-profiler", "unprofiled"
RECORDING = "out.jfr"


@dataclass(frozen=True)
class Launch:
    """What goes before `java`, after it, and into its environment."""

    wrapper: tuple[str, ...] = ()
    flags: tuple[str, ...] = ()
    env: dict[str, str] = field(default_factory=dict)


def ours(options: str, agent: Path | None = None) -> Launch:
    return Launch(flags=(f"-agentpath:{agent or agent_path()}={options},file={RECORDING}",))


def async_profiler(options: str) -> Launch:
    return Launch(flags=(f"-agentpath:{async_library()}=start,{options},file={RECORDING}",))


def heaptrack() -> Launch:
    return Launch(wrapper=(require_program("heaptrack"), "--output", "heaptrack"))


def on_jemalloc(launch: Launch, configuration: str = "") -> Launch:
    env = {"LD_PRELOAD": "libjemalloc.so.2", "MALLOC_CONF": f"abort_conf:true,{configuration}"}
    env["MALLOC_CONF"] = env["MALLOC_CONF"].rstrip(",")
    if run(["true"], env=env, status=None).stderr:
        raise FileNotFoundError("jemalloc with its profiler is not installed (libjemalloc2)")
    return Launch(launch.wrapper, launch.flags, env)


@functools.cache
def async_library() -> Path:
    [jar] = maven_jars(f"tools.profiler:async-profiler:{ASYNC_PROFILER_VERSION}")
    system = "linux-arm64" if host_platform().startswith("aarch64") else "linux-x64"
    member = f"{system}/libasyncProfiler.so"
    folder = cached_folder(PEER, [jar], lambda into: zipfile.ZipFile(jar).extract(member, into))
    return folder / member


def tell_async_profiler(pid: int, request: str) -> None:
    """Through jattach, the C program inside async-profiler's launcher, which its jar lacks."""
    run([require_program("jattach"), pid, "load", async_library(), "true", request])


@contextlib.contextmanager
def attached(
    tool: str, pid: int, folder: Path, *words: str, interval: str = "512k"
) -> Iterator[None]:
    """Record a running JVM, with frees, for the length of the block. `words` are ours."""
    output = folder / RECORDING
    if tool == OURS:
        import recorder

        with recorder.attach(pid, output, *words, nativemem=interval):
            yield
    elif tool == PEER:
        tell_async_profiler(pid, f"start,nativemem={interval},file={output}")
        yield
        tell_async_profiler(pid, f"stop,file={output}")
    else:
        yield
    output.unlink(missing_ok=True)
