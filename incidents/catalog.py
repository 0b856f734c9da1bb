"""The pairs that `incidents.yaml` lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml

FOLDER = Path(__file__).parent
PACKAGE = "shop"
SOURCES = FOLDER / "java" / PACKAGE
MODES = ("leaking", "fixed")
RIGHT_STATUS = {"leaking": "leak", "fixed": "no-leak"}
PLACE_MARK = "// the place"


@dataclass(frozen=True)
class Incident:
    """A program that leaks in one mode and is sound in the other."""

    name: str
    program: str
    causes: Sequence[str]
    jars: Sequence[str] = ()
    leaking_jars: Sequence[str] = ()
    fixed_jars: Sequence[str] = ()
    jdk: int = 17
    flags: Sequence[str] = ()
    report: str | None = None
    first_try: Mapping[str, str] = field(default_factory=dict)

    @property
    def source(self) -> Path:
        return SOURCES / f"{self.program}.java"

    @property
    def main_class(self) -> str:
        return f"{PACKAGE}.{self.program}"

    def coordinates(self, mode: str) -> list[str]:
        return [*(self.leaking_jars if mode == "leaking" else self.fixed_jars), *self.jars]

    def marked_lines(self) -> list[int]:
        """The lines that an answer may name as the place. With none, it must name no place."""
        lines = self.source.read_text().splitlines()
        return [number for number, line in enumerate(lines, 1) if line.endswith(PLACE_MARK)]


@dataclass(frozen=True)
class Case:
    """One half of a pair."""

    incident: Incident
    mode: str

    @property
    def name(self) -> str:
        return f"{self.incident.name}-{self.mode}"


def load_incidents() -> dict[str, Incident]:
    listed = yaml.safe_load((FOLDER / "incidents.yaml").read_text())
    return {
        name: Incident(name, **fields | {"flags": [*listed["flags"], *fields.get("flags", ())]})
        for name, fields in listed["incidents"].items()
    }
