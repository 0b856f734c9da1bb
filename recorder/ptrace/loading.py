"""Gets the agent of a program that is no JVM to listen, loading it first unless it is there."""

import contextlib
import os
import re
import time
from collections.abc import Iterator

from recorder.agent.builds import build_for, loaded_agent
from recorder.agent.status import listen_failure
from recorder.errors import RecorderError
from recorder.ptrace.calls import Caller, borrowed
from recorder.ptrace.choice import threads_to_borrow
from recorder.ptrace.helper import run_to_completion
from recorder.ptrace.permission import PtraceDeniedError, denial, require_traceable
from recorder.ptrace.safe_point import SafePoints, is_worth_stopping, loader_lock_owners
from recorder.ptrace.thread import stopped
from recorder.target.memory import Memory, find_symbol
from recorder.target.placing import library_inside
from recorder.target.platform import platform_of
from recorder.target.process import Process

_SEARCH_SECONDS = 10
_PAUSE_SECONDS = 0.002
_C_LIBRARY = re.compile(r"lib(c|dl)[-.]|ld-musl")


def make_agent_listen(process: Process) -> None:
    require_traceable(process)
    try:
        run_to_completion(lambda: _load(process))
    except PtraceDeniedError:
        _load(process)  # Yama may let us trace our own child, where our helper may not.


def _load(process: Process) -> None:
    try:
        with contextlib.ExitStack() as held:
            memory = held.enter_context(contextlib.closing(Memory(process, writable=True)))
            path = None
            if not loaded_agent(process):
                path = held.enter_context(library_inside(process, build_for(platform_of(process))))
            caller = held.enter_context(_borrow_a_thread(process, memory))
            if path:
                _open_library(process, memory, caller, path)
            _call_agent(process, memory, caller)
    except PermissionError:
        raise denial(process) from None
    except OSError as error:
        process.require_running()
        raise RecorderError(f"cannot attach to process {process.pid}: {error!r}") from None


@contextlib.contextmanager
def _borrow_a_thread(process: Process, memory: Memory) -> Iterator[Caller]:
    deadline = time.monotonic() + _SEARCH_SECONDS
    # dlopen would wait for as long as these stay held, perhaps for the very thread that we take.
    stuck = loader_lock_owners(memory, process.mappings())
    while time.monotonic() < deadline:
        process.require_running()
        if stuck:
            stuck &= loader_lock_owners(memory, process.mappings())
        for thread_id in () if stuck else threads_to_borrow(process):
            if not is_worth_stopping(process, thread_id):
                continue
            with contextlib.ExitStack() as held:
                try:
                    thread = held.enter_context(stopped(thread_id))
                    if not SafePoints(process, memory, thread).reach():
                        continue
                except (ProcessLookupError, PermissionError):
                    if thread_id == process.pid:
                        raise
                    continue  # This thread is ending.
                with borrowed(thread, memory, lambda n: _function(process, memory, n)) as caller:
                    yield caller
                return
        time.sleep(_PAUSE_SECONDS)
    raise RecorderError(
        f"for {_SEARCH_SECONDS} s every thread of process {process.pid} was in the allocator, the "
        "loader, a signal handler, a lock or a write: try again, or use `recorder run`"
    )


def _open_library(process: Process, memory: Memory, caller: Caller, path: str) -> None:
    # Before glibc 2.34, dlopen is in libdl, and a program without that has only libc's own.
    dlopen = _function(process, memory, "dlopen", "__libc_dlopen_mode")
    if not caller.call(dlopen, path, os.RTLD_NOW):
        reason = "dlopen failed"
        with contextlib.suppress(RecorderError, OSError):
            reason = memory.text(caller.call(_function(process, memory, "dlerror")))
        raise RecorderError(f"process {process.pid} did not load the agent: {reason}")


def _call_agent(process: Process, memory: Memory, caller: Caller) -> None:
    entry = find_symbol(memory, process.mappings(), loaded_agent(process) or "", "Agent_OnAttach")
    if entry is None:
        raise RecorderError(f"the agent in process {process.pid} has no entry point")
    if code := caller.call(entry, 0, "listen", 0) & 0x7FFFFFFF:
        raise RecorderError(f"process {process.pid} loaded the agent, but {listen_failure(code)}")


def _function(process: Process, memory: Memory, *names: str) -> int:
    """The first of these functions that the process's C library has."""
    mappings = process.mappings()
    paths = dict.fromkeys(m.path for m in mappings if _C_LIBRARY.match(m.name))
    for name in names:
        for path in paths:
            if address := find_symbol(memory, mappings, path, name):
                return address
    raise RecorderError(f"process {process.pid} has no C library with {names[0]}")
