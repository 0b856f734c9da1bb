"""Compares the JSON of an answer with what is known to be true."""

import enum
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from incidents.catalog import RIGHT_STATUS, Case, Incident

Json = Mapping[str, Any]


class Grade(enum.Enum):
    RIGHT = "right"
    UNDECIDED = "undecided"
    WRONG = "wrong"
    FAILED = "failed"
    """There was no answer to score."""


@dataclass(frozen=True)
class Score:
    grade: Grade
    why: str = ""


def score(case: Case, answer: Json) -> Score:
    """To leave something open is undecided. To state something false is wrong."""
    status = answer["status"]
    if status == "undecided":
        return Score(Grade.UNDECIDED)
    if status != RIGHT_STATUS[case.mode]:
        return Score(Grade.WRONG, f"status {status}")
    if status == "no-leak":
        return Score(Grade.RIGHT)
    if not answer["findings"]:
        return Score(Grade.UNDECIDED, "no cause")
    return _score_finding(case.incident, answer["findings"][0])


def _score_finding(incident: Incident, finding: Json) -> Score:
    cause, place = finding["cause"], finding["place"]
    if place and not _is_marked(incident, place):
        return Score(Grade.WRONG, f"cause {cause}, place {place['name']}:{place['line']}")
    if cause == "unseen":
        return Score(Grade.UNDECIDED, "no cause")
    if cause not in incident.causes:
        return Score(Grade.WRONG, f"cause {cause}")
    if not place and incident.marked_lines():
        return Score(Grade.UNDECIDED, "no place")
    return Score(Grade.RIGHT)


def _is_marked(incident: Incident, place: Json) -> bool:
    outer_class = place["name"].rpartition(".")[0].partition("$")[0]
    return outer_class == incident.main_class and place["line"] in incident.marked_lines()
