"""Turns the traced calls in a growing recording into lines."""

import time
from collections.abc import Callable, Iterator
from functools import lru_cache
from typing import Any, NamedTuple

import click

from jfr.format.text import printable
from jfr.model.processes import Library
from jfr.read.chunk import Chunk
from jfr.read.follow import Follower
from jfr.replay.identity import libraries_in
from jfr.stacks.frames import label
from jfr.stacks.naming import StackNamer
from jfr.symbols.symbolizer import DebugInfo
from recorder.live.signatures import spell_call, spell_result
from recorder.session import Session

# The agent's flush period and this one's add up to the delay of a line.
OPTIONS = "trace,flush=20ms,nativemem=1g,rotate=32m,keep=1"
_POLL_SECONDS = 0.01


class Line(NamedTuple):
    """A call with its frames, or a word about calls that are missing."""

    text: str
    is_call: bool = True


class Tracer:
    def __init__(self, *, colour: bool, debug_info: DebugInfo | None) -> None:
        """With `debug_info`, each call is followed by its stack."""
        self._colour, self._debug_info = colour, debug_info
        self._libraries: dict[Library, None] = {}
        self._namer = StackNamer()
        self._file_index = 0

    def follow(self, session: Session, stopped: Callable[[], bool]) -> Iterator[Line | None]:
        """Lines until the recording ends or `stopped()`. None marks each pause between them."""
        with Follower(session.path, on_damage=lambda _: None) as follower:
            ended = False
            while not ended:
                if stopped():
                    session.stop()
                ended = session.wait(_POLL_SECONDS) is not None
                for chunk in follower.poll():
                    for line in self.lines(chunk):
                        if stopped():  # The program need not wait for the lines that are left.
                            session.stop()
                        yield line
                yield None

    def lines(self, chunk: Chunk) -> Iterator[Line]:
        for recording in chunk.events("profiler.Recording"):
            if recording.fileIndex > self._file_index + 1:
                yield self._gap("calls are missing here: the output was too slow")
            self._file_index = recording.fileIndex
        self._learn_libraries(chunk)
        thread_of = lru_cache(maxsize=None)(lambda key: self._thread(chunk, key))
        stack_of = lru_cache(maxsize=None)(lambda key: self._stack(chunk, key))
        for event in chunk.events("profiler.Call", "profiler.LostCalls"):
            if "count" in event:
                yield self._gap(f"{event.count:,} calls are missing here: they came too fast")
                continue
            moment = self._style(_clock(chunk.clock.epoch_nanos(event.raw("startTime"))), dim=True)
            thread, stack = thread_of(event.raw("eventThread")), stack_of(event.raw("stackTrace"))
            yield Line(f"{moment} {thread} {self._call(event)}{stack}")

    def _call(self, event: Any) -> str:
        symbol, error = event["function"], event.raw("error")
        result = spell_result(symbol, event.raw("result"), error)
        call = printable(spell_call(symbol, event.raw))
        return call + (self._style(result, fg="red", bold=True) if error else result)

    def _thread(self, chunk: Chunk, key: int) -> str:
        thread = chunk.thread(key)
        return self._style(
            f"[{printable(thread.name)} {thread.os_id}]" if thread else "[?]", fg="cyan"
        )

    def _stack(self, chunk: Chunk, key: int) -> str:
        trace = chunk.stack(key) if self._debug_info else None
        if trace is None:
            return ""
        frames = [
            label(frame) + (f" in {frame.library}" if frame.library else "")
            for frame in self._namer.stack(trace)[1:]
        ] + ["..."] * trace.truncated
        return "".join(f"\n    {self._style(printable(each), dim=True)}" for each in frames)

    def _learn_libraries(self, chunk: Chunk) -> None:
        if self._debug_info is None:
            return
        known = len(self._libraries)
        self._libraries.update(dict.fromkeys(libraries_in(chunk)))
        if len(self._libraries) > known:
            self._namer.symbolizer = self._debug_info.symbolizer(self._libraries)

    def _gap(self, message: str) -> Line:
        return Line(self._style(f"--- {message} ---", fg="yellow"), is_call=False)

    def _style(self, text: str, **style: Any) -> str:
        return click.style(text, **style) if self._colour else text


def _clock(epoch_nanos: int) -> str:
    seconds, nanos = divmod(epoch_nanos, 1_000_000_000)
    return f"{_time_of_day(seconds)}.{nanos // 1000:06}"


@lru_cache(maxsize=4)
def _time_of_day(epoch_seconds: int) -> str:
    return time.strftime("%H:%M:%S", time.localtime(epoch_seconds))
