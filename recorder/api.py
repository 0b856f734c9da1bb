"""The Python API: record this process, or another one."""

from __future__ import annotations

import os

from jfr.compat import Unpack
from recorder.agent import options as agent_options
from recorder.agent.local import LocalChannel
from recorder.agent.options import AgentOptions
from recorder.agent.status import Status
from recorder.attaching import Target, start_recording
from recorder.errors import OptionError, RecorderError
from recorder.output.file import require_writable, resolve
from recorder.session import Session

File = str | os.PathLike[str] | None


def record(file: File = None, *words: str, **options: Unpack[AgentOptions]) -> Session:
    """Starts recording this process, with Java frames if it holds a JVM, as under JPype.

        with recorder.record("out.jfr", nativemem="512k", label={"release": "1.4"}):
            ...

    The options are the command's, as words or keywords; True stands for a bare word.
    """
    checked = agent_options.check([*words, *agent_options.from_keywords(options)], file)
    channel = LocalChannel()
    running = Status.from_reply(channel.request("status"))
    if running.recording:
        raise RecorderError(f"this process is already being recorded to {running.file}")
    path = resolve(checked.file, os.getpid())
    require_writable(path)
    return Session.start(channel, checked, path, is_shared=lambda _: True)


def attach(pid: int, file: File = None, *words: str, **options: Unpack[AgentOptions]) -> Session:
    """Starts recording another process: a JVM through its attach mechanism, any other by ptrace.

        with recorder.attach(pid, "out.jfr", nativemem="512k"):
            ...

    The options are those of `record`.
    """
    if not isinstance(pid, int) or isinstance(pid, bool) or pid <= 0:
        raise OptionError(f"{pid!r} is not a process id")
    if pid == os.getpid():
        return record(file, *words, **options)
    text = agent_options.join([*words, *agent_options.from_keywords(options)])
    return start_recording(Target(pid), text, file)
