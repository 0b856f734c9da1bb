"""The Python API: record this process, or another one."""

from __future__ import annotations

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from jfr.compat import Unpack
from recorder.agent import options as agent_options
from recorder.agent.local import LocalChannel
from recorder.agent.options import AgentOptions
from recorder.agent.status import Status
from recorder.attaching import Target, start_recording
from recorder.errors import OptionError, RecorderError
from recorder.output.file import require_writable, resolve_names
from recorder.session import Session

if TYPE_CHECKING:
    from jfr.model.libraries import KnownLibraries
    from jfr.model.report import Report

_POLL_SECONDS = 0.5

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
    names = resolve_names(checked.file, os.getpid())
    require_writable(names.first)
    return Session.start(channel, checked, names, is_shared=lambda _: True)


def attach(pid: int, file: File = None, *words: str, **options: Unpack[AgentOptions]) -> Session:
    """Starts recording another process: a JVM through its attach mechanism, any other by ptrace.

        with recorder.attach(pid, "out.jfr", nativemem="512k"):
            ...

    The options are those of `record`.
    """
    _check_pid(pid)
    if pid == os.getpid():
        return record(file, *words, **options)
    text = agent_options.join([*words, *agent_options.from_keywords(options)])
    return start_recording(Target(pid), text, file)


def diagnose(
    pid: int,
    file: File = None,
    *words: str,
    own: str | Iterable[str] = (),
    libraries: KnownLibraries | None = None,
    gentle: bool = False,
    **options: Unpack[AgentOptions],
) -> Report:
    """Records another process until its answer is settled, and gives `jfr.diagnose` of the file.

        print(recorder.diagnose(pid, "out.jfr").answer.conclusion)

    `duration` is the longest that it records, five minutes by default. Unless `gentle`, it turns on
    an option that patches code where the answer needs one, and logs that as a warning.
    """
    import logging

    from jfr.model.query import Query
    from recorder.diagnosis.escalation import ESCALATIONS
    from recorder.diagnosis.inquiry import Inquiry
    from recorder.reading import read_report

    _check_pid(pid)
    if pid == os.getpid():
        raise OptionError("a process cannot diagnose itself, since judging allocates; use `record`")
    query = Query.of({"own": own, "libraries": libraries})
    words += tuple(agent_options.from_keywords(options))
    allowed, tell = () if gentle else ESCALATIONS, logging.getLogger("recorder").warning
    with Inquiry(Target(pid), words, file, query, escalations=allowed, tell=tell) as inquiry:
        while not inquiry.is_settled and inquiry.session.wait(_POLL_SECONDS) is None:
            inquiry.advance()
    if failure := inquiry.session.latest.failure:
        raise RecorderError(failure)
    return read_report(inquiry.session.path, "diagnose", query)


def _check_pid(pid: object) -> None:
    if not isinstance(pid, int) or isinstance(pid, bool) or pid <= 0:
        raise OptionError(f"{pid!r} is not a process id")
