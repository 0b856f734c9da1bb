"""What the agent says about a recording."""

import errno
import json
import os
from dataclasses import dataclass, fields
from typing import Any

from recorder.errors import RecorderError

Reply = dict[str, Any]


@dataclass(frozen=True)
class Notice:
    """Something that the recording could not see."""

    code: str
    message: str


@dataclass(frozen=True)
class Status:
    """A recording's state. The counts are totals since it began."""

    recording: bool = False
    id: str = ""
    file: str = ""
    options: str = ""
    started_ms: int = 0
    elapsed_ms: int = 0
    samples: int = 0
    live_samples: int = 0
    live_bytes: int = 0
    declined_samples: int = 0
    declined_bytes: int = 0
    truncated_stacks: int = 0
    interval: int = 0
    memory: int = 0
    file_bytes: int = 0
    file_index: int = 0
    wants_file: bool = False
    allocator: str = ""
    notices: tuple[Notice, ...] = ()
    failure: str | None = None
    file_is_lost: bool = False
    """The file was deleted, and the agent cannot make another by itself."""
    longest_pause_us: int = 0
    """For how long the program's threads stood still, at most, while `entries` changed code."""

    @classmethod
    def from_reply(cls, reply: Reply) -> "Status":
        """Takes the fields that it knows: the process may hold another version of the agent."""
        known = {f.name: reply[f.name] for f in fields(cls) if reply.get(f.name) is not None}
        known["notices"] = tuple(Notice(n["code"], n["message"]) for n in known.get("notices", ()))
        return cls(**known)


def listen_failure(code: int) -> str:
    """Explains what Agent_OnAttach returned, which is an errno."""
    if code == errno.EAGAIN:
        return "the process is too near its limit on threads; raise that (ulimit -u, pids.max)"
    reason = os.strerror(code) if code > 0 else f"code {code}"
    return f"it could not listen ({reason}); it needs a socket in /tmp, and a thread"


def parse_reply(line: bytes) -> Reply:
    """Decodes one line from the agent, and raises the error in it, if any."""
    try:
        reply: Reply = json.loads(line.decode(errors="surrogateescape"), strict=False)
        error = None if reply["ok"] else reply["error"]
    except (ValueError, KeyError, TypeError):
        raise RecorderError(f"the agent's reply is not understood: {line[:80]!r}") from None
    if error is not None:
        raise RecorderError(error)
    return reply
