"""The channel to an agent inside this process, loaded through cffi."""

import os
import time
from functools import cache
from typing import Any

from recorder.agent.builds import SONAME, agent_path
from recorder.agent.status import Reply, Status, parse_reply
from recorder.errors import RecorderError

_REPLY_SIZE = 16 * 1024
_POLL_SECONDS = 0.05


@cache
def _load() -> tuple[Any, Any]:
    path = agent_path()
    from recorder._ffi import ffi

    try:
        # -agentpath or an attach may have brought a copy already; two would hook each other.
        return ffi, ffi.dlopen(SONAME, ffi.RTLD_NOW | ffi.RTLD_NOLOAD)
    except OSError:
        pass
    try:
        return ffi, ffi.dlopen(str(path), ffi.RTLD_NOW)
    except OSError as error:
        raise RecorderError(f"the agent does not load: {error}") from None


class LocalChannel:
    """Calls the agent's one exported command function."""

    def __init__(self) -> None:
        self._watched = ""

    def request(self, text: str, fd: int | None = None) -> Reply:
        ffi, agent = _load()
        reply = ffi.new("char[]", _REPLY_SIZE)
        agent.jfr_recorder_command(os.fsencode(text), -1 if fd is None else fd, reply, _REPLY_SIZE)
        return parse_reply(ffi.string(reply))

    def watch(self) -> None:
        self._watched = self.request("status")["id"]

    def wait(self, timeout: float) -> Status | None:
        deadline = time.monotonic() + timeout
        while (status := Status.from_reply(self.request("status"))).recording:
            if status.id != self._watched:
                break
            remaining = deadline - time.monotonic()
            if remaining <= 0:
                return None
            time.sleep(min(remaining, _POLL_SECONDS))
        return status

    def is_alive(self) -> bool:
        return True

    def close(self) -> None:
        """The agent stays loaded for the life of the process."""
