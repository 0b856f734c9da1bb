"""One diagnosis: starts its recording, and looks at it from time to time."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from recorder.agent.options import check, join, records_frees
from recorder.attaching import Target, start_recording
from recorder.diagnosis import stopping
from recorder.diagnosis.escalation import Escalation, escalation_for
from recorder.errors import OptionError, RecorderError
from recorder.reading import read_report

if TYPE_CHECKING:
    from jfr.model.answer import Answer
    from jfr.model.query import Query


class Inquiry:
    """Leaving a `with` block stops the recording.

    The agent keeps the longest time itself, so it also stops if this process is killed.
    """

    def __init__(
        self,
        target: Target,
        words: Sequence[str],
        output: str | os.PathLike[str] | None,
        query: Query,
        *,
        escalations: Sequence[Escalation] = (),
        tell: Callable[[str], None] = lambda _: None,
    ) -> None:
        options = check(["nativemem=auto", f"duration={stopping.LONGEST}", *words], output)
        if not records_frees(options.text):
            raise OptionError("a diagnosis needs frees, so leave out nofree")
        self.longest = options.seconds
        self.answer: Answer | None = None
        """From the latest look."""
        self.is_settled = False
        self._target, self._query = target, query
        self._options, self._file = options.text, options.file
        self._escalations, self._tell = escalations, tell
        self._earlier_seconds = 0.0
        self._looks: list[stopping.Look] = []
        self._due = stopping.next_look()
        self.session = start_recording(target, options.text, output)

    @property
    def seconds(self) -> float:
        """How long it has recorded, also before an escalation."""
        return self._earlier_seconds + self.session.latest.elapsed_ms / 1000

    def advance(self) -> bool:
        """Looks at the recording if that is due, and says whether it did."""
        if self.session.refresh().elapsed_ms / 1000 < self._due:
            return False
        try:
            status = self.session.dump()
        except RecorderError:  # The process is stopped, for now.
            return False
        if not status.recording or status.file_is_lost or not self.session.path.exists():
            return False
        seconds, began = status.elapsed_ms / 1000, time.thread_time()
        # The whole file, as at the end: a reader that follows it has other steps of time.
        self.answer = answer = read_report(self.session.path, "diagnose", self._query).answer
        assert answer is not None
        self._due = stopping.next_look(seconds, time.thread_time() - began)
        self._looks.append(stopping.Look.at(seconds, answer))
        escalation = escalation_for(answer, self._options, self._escalations)
        if escalation and self.longest - self.seconds > stopping.next_look():
            self._escalate(escalation)
        else:
            self.is_settled = stopping.is_settled(self._looks)
        return True

    def __enter__(self) -> Inquiry:
        return self

    def __exit__(self, *_: object) -> None:
        self.session.stop()

    def _escalate(self, escalation: Escalation) -> None:
        """A recording has one set of options, so this starts another. The first file is kept."""
        self._tell(escalation.message)
        self._escalations = [each for each in self._escalations if each is not escalation]
        self.session.stop()
        if not self._record_anew(join([self._options, escalation.option])):
            self._tell(f"Going on without `{escalation.option}`.")
            self._record_anew(self._options)

    def _record_anew(self, options: str) -> bool:
        spent = self.seconds
        left = f"duration={max(round((self.longest - spent) * 1000), 1)}ms"
        try:
            self.session = start_recording(self._target, join([options, left]), self._file)
        except RecorderError as error:  # The last recording still has its answer.
            self._tell(f"That failed: {error}")
            return False
        self._options, self._earlier_seconds = options, spent
        self._looks, self._due = [], stopping.next_look()
        return True
