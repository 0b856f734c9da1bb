"""What is said of a report that was made from several."""

from __future__ import annotations

from collections.abc import Sequence

from jfr.model.report import Note, Skipped
from jfr.report.units import duration, plural

_MOST_FILES_NAMED = 3


def in_process(name: str, sentence: str, others: int = 0) -> str:
    likewise = f", and likewise in {others:,} more" if others else ""
    return f"In {name}{likewise}: {sentence}"


def in_stacks(sentence: str, verdict: str, alike: int, stacks: int) -> str:
    """`sentence` is about the largest of the `alike` stacks that have this verdict."""
    if alike == 1:
        return f"Of its {stacks:,} stacks, one is {verdict}: {sentence}"
    return f"Of its {stacks:,} stacks, {alike:,} are {verdict}. The largest of them: {sentence}"


def in_base(note: Note) -> Note:
    return Note(note.code, f"In the base: {note.message}")


def unlike_durations(seconds: float, base_seconds: float) -> Note:
    return Note(
        "unlike-durations",
        f"This recording covers {duration(seconds)} and the base {duration(base_seconds)}; the "
        "figures are not scaled. --to makes them alike.",
    )


def scaled_base(base_processes: int, processes: int) -> Note:
    return Note(
        "scaled-base",
        f"The base has {plural(base_processes, 'process')}; its figures are scaled to the "
        f"{processes:,} that it is compared with.",
    )


def skipped_files(skipped: Sequence[Skipped]) -> Note:
    names = [each.file for each in skipped[:_MOST_FILES_NAMED]]
    names += ["..."] * (len(skipped) > _MOST_FILES_NAMED)
    count = plural(len(skipped), "file")
    return Note("skipped-files", f"Left out {count} that cannot be used: {', '.join(names)}.")
