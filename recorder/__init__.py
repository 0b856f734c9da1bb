"""Records a process's native allocations to a JFR file.

with recorder.attach(pid, "out.jfr", nativemem="512k"):
    ...
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from recorder.errors import NotRecordingError, OptionError, RecorderError

if TYPE_CHECKING:
    from recorder.agent.builds import agent_path
    from recorder.agent.options import AgentOptions
    from recorder.agent.status import Notice, Status
    from recorder.api import attach, diagnose, record
    from recorder.session import Session

__all__ = [
    "AgentOptions",
    "NotRecordingError",
    "Notice",
    "OptionError",
    "RecorderError",
    "Session",
    "Status",
    "agent_path",
    "attach",
    "diagnose",
    "record",
]

# Imported on first use: every command, and every pytest run, passes through this file.
_HOMES = {
    "AgentOptions": "recorder.agent.options",
    "Notice": "recorder.agent.status",
    "Session": "recorder.session",
    "Status": "recorder.agent.status",
    "agent_path": "recorder.agent.builds",
    "attach": "recorder.api",
    "diagnose": "recorder.api",
    "record": "recorder.api",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'recorder' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
