"""The three things to do with a case: run it alone, diagnose it live, or judge its recording."""

import contextlib
import dataclasses
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import jfr
from incidents.catalog import Case
from incidents.growth import Growth, watch
from incidents.programs import ProgramError, running
from incidents.scoring import Json
from jfr.report.json import json_report


@dataclass(frozen=True)
class Outcome:
    case: Case
    growth: Growth | None = None
    answer: Json | None = None
    failure: str | None = None


def recording_of(case: Case, folder: Path) -> Path:
    return folder / f"{case.name}.jfr"


def run_alone(case: Case, *, wait: float, seconds: float) -> Outcome:
    try:
        with _at_work(case, wait) as (pid, _):
            growth = watch(pid, lambda so_far: so_far < seconds)
    except ProgramError as error:
        return Outcome(case, failure=str(error))
    return Outcome(case, growth)


def diagnose_live(case: Case, *, wait: float, seconds: float, folder: Path) -> Outcome:
    """Leaves the recording in `folder`, and the true growth beside it."""
    recording = recording_of(case, folder)
    recording.unlink(missing_ok=True)
    command = [sys.executable, "-m", "recorder", "diagnose", "--json", "-d", f"{seconds:g}s"]
    try:
        with _at_work(case, wait) as (pid, scratch):
            output, errors = scratch / "answer.json", scratch / "errors.txt"
            command += ["--jvm", str(pid), "-o", str(recording)]
            with (
                output.open("w") as stdout,
                errors.open("w") as stderr,
                subprocess.Popen(command, stdout=stdout, stderr=stderr) as recorder,
            ):
                growth = watch(pid, lambda _: recorder.poll() is None)
            if recorder.returncode:
                return Outcome(case, growth, failure=errors.read_text())
            answer = json.loads(output.read_text())
    except ProgramError as error:
        return Outcome(case, failure=str(error))
    recording.with_suffix(".json").write_text(json.dumps(dataclasses.asdict(growth)))
    return Outcome(case, growth, answer)


def judge_again(case: Case, *, folder: Path) -> Outcome:
    recording = recording_of(case, folder)
    measured = recording.with_suffix(".json")
    growth = Growth(**json.loads(measured.read_text())) if measured.exists() else None
    try:
        return Outcome(case, growth, json.loads(json_report(jfr.diagnose(recording))))
    except jfr.JfrError as error:
        return Outcome(case, growth, failure=str(error))


@contextlib.contextmanager
def _at_work(case: Case, seconds: float) -> Iterator[tuple[int, Path]]:
    """The PID and the folder of a program that has worked for so long."""
    with (
        tempfile.TemporaryDirectory(prefix=f"{case.name}-") as scratch,
        running(case, Path(scratch)) as pid,
    ):
        time.sleep(seconds)
        yield pid, Path(scratch)
