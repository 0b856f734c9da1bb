"""Adds up the notes of many processes, so that a fleet has about as many as one process."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from jfr.model.report import Note
from jfr.report.combined import in_process

# A pattern is unused only if no process has a frame that it matches.
_ONLY_IF_EVERYWHERE = "unused-pattern"


@dataclass(frozen=True)
class _Alike:
    """The notes of one kind in the first process that has any, and how many have some."""

    notes: tuple[Note, ...]
    process: str
    processes: int = 1
    all_alike: bool = True


@dataclass
class NoteSum:
    kinds: dict[tuple[str, str], _Alike] = field(default_factory=dict)

    @classmethod
    def of(cls, process: str, notes: Iterable[Note]) -> NoteSum:
        by_kind: dict[tuple[str, str], list[Note]] = {}
        for note in dict.fromkeys(notes):
            detail = note.message if note.code == _ONLY_IF_EVERYWHERE else ""
            by_kind.setdefault((note.code, detail), []).append(note)
        return cls({key: _Alike(tuple(each), process) for key, each in by_kind.items()})

    def add(self, other: NoteSum) -> None:
        for key, new in other.kinds.items():
            if (old := self.kinds.setdefault(key, new)) is not new:
                alike = old.all_alike and new.all_alike and old.notes == new.notes
                count = old.processes + new.processes
                self.kinds[key] = replace(old, processes=count, all_alike=alike)

    def notes(self, process_count: int) -> tuple[Note, ...]:
        found: list[Note] = []
        for (code, _), kind in self.kinds.items():
            if kind.all_alike and kind.processes == process_count:
                found += kind.notes
            elif code != _ONLY_IF_EVERYWHERE:
                found += (
                    Note(code, in_process(kind.process, note.message, kind.processes - 1))
                    for note in kind.notes
                )
        return tuple(found)
