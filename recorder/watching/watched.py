"""One JVM under watch: its recording, and the latest answer from that."""

import time
from pathlib import Path

import jfr
from jfr.model.query import Query
from recorder.attaching import Target, resume_recording, start_recording
from recorder.session import Session
from recorder.target.process import Process
from recorder.target.usage import Usage
from recorder.watching.identity import Identity


class Watched:
    """The server's threads read `session`, `usage`, `report` and `judged_at`."""

    def __init__(self, identity: Identity, process: Process) -> None:
        self.identity, self.process = identity, process
        self.session: Session | None = None
        self.usage: Usage | None = None
        self.report: jfr.Report | None = None
        self.judged_at: float | None = None
        """In seconds since 1970."""
        self.problem: str | None = None
        """What was said last of why it is not recorded or judged."""
        self.next_attempt = self.next_look = 0.0
        self._reading: tuple[jfr.Follower, jfr.Analysis] | None = None

    def resume(self, path: Path) -> bool:
        """Takes over the recording that an earlier watcher has left running, if there is one."""
        self.session = resume_recording(self.process, path)
        return self.session is not None

    def start(self, options: str, path: Path) -> None:
        target = Target(self.process.pid, must_be_jvm=True)
        self.session = start_recording(target, options, str(path).replace("%", "%%"))

    def look(self, query: Query) -> None:
        """Reads only what is new, so the cost does not grow with the recording's age."""
        assert self.session is not None
        if self._reading is None:
            follower = jfr.Follower(self.session.path, on_damage=lambda _: None)
            self._reading = follower, jfr.Analysis.of("diagnose", query)
        follower, analysis = self._reading
        try:
            for chunk in follower.poll():
                analysis.feed(chunk)
            self.report, self.judged_at = analysis.report(), time.time()
        except jfr.JfrError:
            self._forget()
            raise

    def stop(self) -> None:
        session, self.session = self.session, None
        self._forget()
        if session:
            session.stop()

    def _forget(self) -> None:
        if self._reading:
            self._reading[0].close()
        self._reading = self.report = self.judged_at = None
