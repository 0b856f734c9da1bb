"""Rotates files for an agent that cannot reach their folder, by handing it one at a time."""

import contextlib
import os
import threading
import time
from collections import deque
from pathlib import Path

from recorder.agent.channel import Channel
from recorder.agent.status import Status
from recorder.errors import NotRecordingError, RecorderError
from recorder.output.file import Names, create, set_aside, timestamp

_SHORTEST_POLL, _LONGEST_POLL = 0.2, 2.0


class FileSupply:
    """Keeps one spare file with the agent, and names the files as the agent itself would."""

    def __init__(self, channel: Channel, names: Names, keep: int, first: Status) -> None:
        self.problem: str | None = None
        """Why the agent has no spare, and so goes on writing to one file."""
        self._channel = channel
        self.path = names.first
        """The newest file."""
        self._names = names
        self._spare = self.path.with_name(f"{self.path.name}.next")
        self._has_spare = False
        self._keep = keep
        self._first = first
        self._index = first.file_index
        self._finished: deque[Path] = deque()
        self._paused = threading.Event()
        self._thread: threading.Thread | None = None

    def find_spare(self) -> bool:
        """Whether an earlier supply has left the agent a file, which it may have begun since."""
        self._has_spare = self._spare.exists()
        if self._has_spare and self._spare.stat().st_size:
            self._index -= 1
        return self._has_spare

    def run_in_background(self) -> None:
        self._paused.clear()
        self._thread = threading.Thread(target=self._run, name="recorder-rotation", daemon=True)
        self._thread.start()

    def pause(self) -> None:
        self._paused.set()
        if self._thread is not None:
            self._thread.join()

    def finish(self) -> None:
        """After the recording's end: puts the spare in its place if it was used, or removes it."""
        self.pause()
        with contextlib.suppress(OSError):
            if self._has_spare and self._spare.stat().st_size:
                self._advance()
            elif self._has_spare:
                self._spare.unlink()

    def _run(self) -> None:
        busy_at = time.monotonic()
        while not self._paused.is_set():
            try:
                if not self._has_spare or self._spare.stat().st_size:
                    status = Status.from_reply(self._channel.request("status"))
                    if not status.recording or status.id != self._first.id:
                        return
                    self._update(status)
                    busy_at = time.monotonic()
                self.problem = None
            except NotRecordingError:
                return
            except (OSError, RecorderError) as error:
                self.problem = f"the file is not being rotated: {error}"
            calm = time.monotonic() - busy_at
            self._paused.wait(min(max(calm / 20, _SHORTEST_POLL), _LONGEST_POLL))

    def _update(self, status: Status) -> None:
        if self._has_spare and status.file_index > self._index:
            self._advance()
        if status.wants_file and not self._has_spare:
            set_aside(self._spare)
            descriptor = create(self._spare)
            try:
                self._channel.request("next", descriptor)
            except RecorderError:
                self._spare.unlink()
                raise
            finally:
                os.close(descriptor)
            self._has_spare = True

    def _advance(self) -> None:
        if self._names.parts:
            self._advance_by_number()
        else:
            path, started = self.path, timestamp(self._first.started_ms / 1000)
            finished = path.with_name(f"{path.stem}.{started}-{self._index:06}{path.suffix}")
            with contextlib.suppress(FileNotFoundError):
                self._finished.append(path.rename(finished))
            self._spare.rename(path)
        self._has_spare = False
        self._index += 1
        while self._keep and len(self._finished) >= self._keep:
            self._finished.popleft().unlink(missing_ok=True)

    def _advance_by_number(self) -> None:
        self._finished.append(self.path)
        path = self._names.numbered(self._index + 1)
        if path in self._finished:  # The numbers have gone round.
            self._finished.remove(path)
        else:
            set_aside(path)
        self.path = self._spare.rename(path)
