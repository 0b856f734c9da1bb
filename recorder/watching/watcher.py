"""Decides which JVMs to record and when, and spends a fixed share of a core on judging them."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from jfr.errors import JfrError
from jfr.model.query import Query
from jfr.report.units import size
from recorder.agent.options import check, records_frees
from recorder.errors import OptionError, RecorderError
from recorder.jvm.safety import require_hotspot
from recorder.target.process import Process
from recorder.target.usage import usage_of
from recorder.watching.discovery import Discovery
from recorder.watching.identity import Identity
from recorder.watching.last_word import write_diagnosis
from recorder.watching.store import DIAGNOSIS, NEWEST, Store
from recorder.watching.watched import Watched

SMALLEST_BOUND = 1 << 20
_LARGEST_FILE = 4 << 20
_SMALLEST_FILE = 64 << 10
_FILES_IN_BOUND = 128
# Each JVM's agent keeps this many by itself, which bounds them while no watcher runs.
_MOST_FILES = 48
_SHARE_OF_CORE = 0.01
_LOOK_SECONDS = 5
_CHORE_SECONDS = 4
_RETRY_SECONDS = 60


@dataclass(frozen=True)
class Plan:
    pids: Sequence[int]
    """Empty for all JVMs."""
    words: Sequence[str]
    start_at: float
    query: Query


class Watcher:
    """One thread calls `step`. Others may read `jvms` and `deaths`."""

    def __init__(self, plan: Plan, store: Store, tell: Callable[[str], None]) -> None:
        self.store = store
        self.jvms: dict[int, Watched] = {}
        self.deaths = 0
        self._plan, self._tell = plan, tell
        self._file_size = min(
            max(store.most_bytes // _FILES_IN_BOUND, _SMALLEST_FILE), _LARGEST_FILE
        )
        self._options = _options(plan.words, self._file_size)
        self._discovery = Discovery()
        self._services = {self._take_named(pid) for pid in plan.pids}
        self._next_chores = self._next_look = 0.0

    def catch_up(self) -> None:
        """With what has happened to an earlier watcher's JVMs since."""
        for identity, folder in list(self.store.folders.items()):
            process = identity.find()
            if process and (not self._plan.pids or identity.service in self._services):
                self._add(identity, process)
            elif not process and not (folder / DIAGNOSIS).exists():
                self._bury(identity, "has ended")

    def step(self) -> None:
        now = time.monotonic()
        for jvm in list(self.jvms.values()):
            if jvm.session:
                with self._telling_failure(jvm):
                    self._notice_end(jvm)
        if now >= self._next_chores:
            self._next_chores = now + _CHORE_SECONDS
            self._discover()
            self._prune()
            for jvm in list(self.jvms.values()):
                with self._telling_failure(jvm):
                    self._tend(jvm)
        recorded = [jvm for jvm in self.jvms.values() if jvm.session]
        for jvm in sorted(recorded, key=lambda each: each.next_look):
            if max(jvm.next_look, self._next_look) <= time.monotonic():
                self._look(jvm)

    def stop(self) -> None:
        for jvm in self.jvms.values():
            with self._telling_failure(jvm):
                jvm.stop()

    def _take_named(self, pid: int) -> str:
        """A pid that has gone stands for the JVM that had it, if the folder knows that one."""
        earlier = [each for each in self.store.folders if each.pid == pid and not each.find()]
        try:
            process = Process.find(pid)
            require_hotspot(process)
        except RecorderError:
            if earlier:
                return earlier[-1].service
            raise
        identity = Identity.of(process)
        self._add(identity, process)
        return identity.service

    def _discover(self) -> None:
        # Of several JVMs that were started alike, only as many are wanted as were named.
        for process in self._discovery.new_jvms(self.jvms) if self._wants_more() else ():
            with contextlib.suppress(RecorderError):
                identity = Identity.of(process)
                is_successor = identity.service in self._services and self._wants_more()
                if is_successor or not self._plan.pids:
                    self._add(identity, process)

    def _wants_more(self) -> bool:
        return not self._plan.pids or len(self.jvms) < len(set(self._plan.pids))

    def _add(self, identity: Identity, process: Process) -> None:
        if identity.pid not in self.jvms:
            self.jvms = self.jvms | {identity.pid: Watched(identity, process)}

    def _prune(self) -> None:
        living = [jvm.identity for jvm in self.jvms.values()]
        living += [each for each in self.store.folders if each not in living and each.find()]
        try:
            self.store.prune(living, self._file_size * (self._recorded_count() + 1))
        except OSError as error:
            self._tell(f"Cannot delete {error.filename}: {error.strerror}.")

    def _recorded_count(self) -> int:
        return sum(jvm.session is not None for jvm in self.jvms.values())

    def _tend(self, jvm: Watched) -> None:
        if not jvm.process.is_alive():
            self._drop(jvm, "has ended")
        elif jvm.session is None:
            jvm.usage = usage_of(jvm.process)
            if time.monotonic() >= jvm.next_attempt:
                self._record(jvm, jvm.usage.share)

    def _record(self, jvm: Watched, share: float) -> None:
        identity, store = jvm.identity, self.store
        if identity in store.folders and jvm.resume(store.folders[identity] / NEWEST):
            self._tell(f"Going on with the recording of {identity}.")
        elif share < self._plan.start_at and identity not in store.folders:
            self._say_once(jvm, f"{identity} waits for {self._plan.start_at:.0%} of its limit.")
            return
        else:
            jvm.next_attempt = time.monotonic() + _RETRY_SECONDS
            # Each needs room for its newest file and for the one that follows it.
            if 2 * self._file_size * (self._recorded_count() + 1) > store.most_bytes:
                raise RecorderError(f"{size(store.most_bytes)} is full; raise --max-disk")
            jvm.start(self._options, store.folder_for(identity) / NEWEST)
            self._tell(f"Recording {identity} to {store.folders[identity]}.")
        jvm.problem, jvm.next_look = None, time.monotonic() + 1

    def _notice_end(self, jvm: Watched) -> None:
        assert jvm.session is not None
        if (last := jvm.session.wait(0)) is None:
            return
        was_killed = jvm.session.target_died
        jvm.stop()
        if was_killed:
            self.deaths += 1
            self._drop(jvm, "was killed")
        else:
            jvm.next_attempt = time.monotonic() + _RETRY_SECONDS
            self._tell(f"The recording of {jvm.identity} has ended. {last.failure or ''}".rstrip())

    def _drop(self, jvm: Watched, fate: str) -> None:
        self.jvms = {pid: each for pid, each in self.jvms.items() if each is not jvm}
        self._bury(jvm.identity, fate)
        jvm.stop()

    def _bury(self, identity: Identity, fate: str) -> None:
        folder = self.store.folders.get(identity)
        if folder and (folder / NEWEST).exists():
            try:
                headline = write_diagnosis(folder, self._plan.query)
                self._tell(f"{identity} {fate}. {headline} See {folder / DIAGNOSIS}")
            except JfrError as error:
                self._tell(f"{identity} {fate}, and its diagnosis is lost: {error}")

    def _look(self, jvm: Watched) -> None:
        began, before = time.thread_time(), jvm.report and jvm.report.answer
        with self._telling_failure(jvm):
            jvm.usage = usage_of(jvm.process)
            jvm.look(self._plan.query)
        now = time.monotonic()
        jvm.next_look = now + _LOOK_SECONDS
        # What was not spent in the last few seconds may be spent now.
        cost = time.thread_time() - began
        self._next_look = max(self._next_look, now - _LOOK_SECONDS) + cost / _SHARE_OF_CORE
        answer = jvm.report and jvm.report.answer
        if answer and (answer.status == "leak") != bool(before and before.status == "leak"):
            self._tell(f"{jvm.identity}: {answer.sentences[0]}")

    @contextlib.contextmanager
    def _telling_failure(self, jvm: Watched) -> Iterator[None]:
        """Trouble with one JVM must not end the watch over the others."""
        try:
            yield
        except (RecorderError, JfrError, OSError) as error:
            if jvm.process.is_alive():
                self._say_once(jvm, f"Trouble with {jvm.identity}: {error}")

    def _say_once(self, jvm: Watched, line: str) -> None:
        if jvm.problem != line:
            jvm.problem = line
            self._tell(line)


def _options(words: Sequence[str], file_size: int) -> str:
    given = check(words, NEWEST)
    if given.seconds or given.rotates or not records_frees(given.text):
        raise OptionError("watch needs frees, and rotates for ever: no nofree, duration or rotate")
    return check([*words, f"rotate={file_size}", f"keep={_MOST_FILES}"]).text
