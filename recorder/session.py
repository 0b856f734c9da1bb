"""A recording that is under way, as the code that started it sees it."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from types import TracebackType

from recorder.agent.channel import Channel
from recorder.agent.options import Options
from recorder.agent.status import Notice, Status
from recorder.errors import NotRecordingError, RecorderError
from recorder.output.file import Names, new_file
from recorder.output.rotation import FileSupply


class Session:
    """Controls one recording. Leaving a `with` block stops it, and raises if writing failed."""

    def __init__(self, channel: Channel, path: Path, first: Status) -> None:
        self._path = path
        self._is_numbered = False
        self.earlier: Path | None = None
        """Where a file that had this name was moved."""
        self.target_died = False
        """The process ended before the agent could finish the file."""
        self.has_last_status = True
        """False if the recording ended unheard, as when the process dies or execs."""
        self._channel = channel
        self._latest = first
        self._ended = False
        self._supply: FileSupply | None = None

    @classmethod
    def start(
        cls, channel: Channel, options: Options, names: Names, is_shared: Callable[[Path], bool]
    ) -> "Session":
        """`is_shared` tells whether a folder's path means the same to the agent as to us."""
        path, request = names.first, f"start {options.with_file(names.as_pattern())}"
        session = None
        if options.rotates and is_shared(path.parent):
            # The agent then rotates with no help, unless its user may not write there.
            with contextlib.suppress(RecorderError):
                session = cls(channel, path, Status.from_reply(channel.request(request)))
        if session is None:
            with new_file(path) as (descriptor, earlier):
                first = Status.from_reply(channel.request(request, descriptor))
            session = cls(channel, path, first)
            session.earlier = earlier
            if options.rotates:
                session._supply = FileSupply(channel, names, options.keep, first)
                session._supply.run_in_background()
        session._is_numbered = bool(names.parts) and options.rotates
        channel.watch()
        return session

    @classmethod
    def resume(cls, channel: Channel, path: Path, status: Status) -> "Session":
        """Of a rotating recording whose own session has gone."""
        session = cls(channel, path, status)
        supply = FileSupply(channel, Names(path), 0, status)
        if supply.find_spare() or status.wants_file:
            session._supply = supply
            supply.run_in_background()
        channel.watch()
        return session

    @property
    def path(self) -> Path:
        """The recording's file; with `rotate`, the newest."""
        if self._is_numbered:
            return self._supply.path if self._supply else Path(self._latest.file)
        return self._path

    @path.setter
    def path(self, path: Path) -> None:
        self._path, self._is_numbered = path, False

    @property
    def latest(self) -> Status:
        """The status that was seen last, without asking again."""
        if self._supply is None or self._supply.problem is None:
            return self._latest
        notices = (*self._latest.notices, Notice("rotation", self._supply.problem))
        return dataclasses.replace(self._latest, notices=notices)

    def status(self) -> Status:
        """The counts so far, or the last ones once the recording has ended."""
        return self._ask("status")

    def refresh(self) -> Status:
        """As `status`, but gives the last known one while the process is stopped or silent."""
        try:
            return self.status()
        except RecorderError:
            return self.latest

    def dump(self) -> Status:
        """Returns once all that has been recorded so far is in the file."""
        return self._ask("dump")

    def stop(self) -> Status:
        """Returns once the file is finished and the hooks are gone. May be called again."""
        if not self._ended and not self._is_numbered and not self.path.exists():
            with contextlib.suppress(RecorderError):
                self.dump()  # The agent then notices, and gets a new file to finish.
        self._ask("stop")
        self._end()
        return self.latest

    def wait(self, timeout: float) -> Status | None:
        """The last status if the recording ends within `timeout` seconds, else None."""
        if not self._ended:
            try:
                last = self._channel.wait(timeout)
                if last is None:
                    return None
                if last.id == self._latest.id:
                    self._latest = last
            except NotRecordingError:
                self.has_last_status = not self._latest.recording
                self.target_died = self._latest.recording and not self._channel.is_alive()
            if self._latest.failure:
                with contextlib.suppress(RecorderError):
                    self._channel.request("stop")  # The agent keeps its socket until this comes.
            self._end()
        return self.latest

    def detach(self) -> int | None:
        """Leaves the recording running. If it needs files, returns the supplying process's pid."""
        supplier = None
        if self._supply is not None:
            self._supply.pause()
            if (supplier := os.fork()) == 0:
                self._supply_until_the_end(self._supply)
        self._channel.close()
        self._ended = True
        return supplier

    def __enter__(self) -> "Session":
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        failure = self.stop().failure
        if failure and error is None:
            raise RecorderError(failure)

    def _ask(self, request: str) -> Status:
        # Once ours has ended, a request could reach somebody else's recording.
        if self.wait(0) is None:
            try:
                self._latest = Status.from_reply(self._channel.request(request))
                if self._latest.file_is_lost and self._supply is None:
                    self._replace_lost_file()
            except RecorderError:
                if self.wait(1) is None:
                    raise
        return self.latest

    def _replace_lost_file(self) -> None:
        """If that fails, the status goes on saying that the file is lost."""
        with contextlib.suppress(RecorderError):
            if self._latest.wants_file and not os.path.lexists(self.path):
                with new_file(self.path) as (descriptor, _):
                    self._channel.request("next", descriptor)
                self._latest = Status.from_reply(self._channel.request("dump"))

    def _end(self) -> None:
        if not self._ended:
            self._ended = True
            if any(notice.code == "file-moved" for notice in self._latest.notices):
                self.path = Path(self._latest.file)
            self._latest = dataclasses.replace(self._latest, recording=False)
            if self._supply is not None:
                self._supply.finish()
            self._channel.close()

    def _supply_until_the_end(self, supply: FileSupply) -> None:
        try:
            leave_terminal()
            os.chdir("/")
            supply.run_in_background()
            with contextlib.suppress(NotRecordingError):
                while self._channel.wait(60) is None:
                    pass
            self._end()
        finally:
            os._exit(0)


def leave_terminal() -> None:
    """For a forked child that outlives the command, and must not hold its streams open."""
    os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in range(3):
        os.dup2(nowhere, stream)
