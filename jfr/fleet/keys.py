"""What tells processes apart: host, pid, start, and the labels that their user gave them."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from fnmatch import fnmatchcase

from jfr.errors import UsageError
from jfr.format.times import Instant
from jfr.model.processes import RecordedProcess

_OWN_KEYS = ("host", "pid", "start", "process")
_LABEL = "label:"
_NONE = "(none)"


def full_key(key: str) -> str:
    """`release` is `label:release`; only a label named like a key of ours needs the prefix."""
    if key.startswith((_LABEL, "label=")):
        return _LABEL + key[len(_LABEL) :]
    return key if key in _OWN_KEYS else _LABEL + key


def values_of(process: RecordedProcess) -> dict[str, str]:
    values = {_LABEL + key: value for key, value in process.labels}
    values["process"] = process.name
    if process.host:
        values["host"] = process.host
    if process.pid is not None:
        values["pid"] = str(process.pid)
    if process.start is not None:
        values["start"] = f"{Instant.from_nanos(round(process.start * 1e9)):%Y-%m-%dT%H:%M:%SZ}"
    return values


def group_name(process: RecordedProcess, key: str) -> str:
    if key == "process":
        return process.name
    return f"{key.removeprefix(_LABEL)}={values_of(process).get(key, _NONE)}"


def check_known(key: str, known: Collection[str], other_choices: str = "") -> None:
    """Refuse a label that no recording has, which is most likely a slip of the keys."""
    if key not in known and key not in _OWN_KEYS:
        labels = sorted(each for each in known if each not in _OWN_KEYS)
        choices = ", ".join(filter(None, [other_choices, *_OWN_KEYS, *labels]))
        raise UsageError(f"no recording has the label {key.removeprefix(_LABEL)!r}; use {choices}")


@dataclass(frozen=True)
class Condition:
    """`KEY=VALUE`, where the value is a glob."""

    key: str
    value: str

    @classmethod
    def parse(cls, text: str) -> Condition:
        """`release=1.4`, `label:release=1.4`, or the agent's own `label=release:1.4`."""
        key, equals, value = text.partition("=")
        if key == "label" and ":" in value:
            name, _, value = value.partition(":")
            return cls(_LABEL + name, value)
        if not key or not equals:
            raise UsageError(f"{text!r} is no condition; write KEY=VALUE, as in host=web-1")
        return cls(full_key(key), value)

    def holds(self, process: RecordedProcess) -> bool:
        value = values_of(process).get(self.key)
        return value is not None and (value == self.value or fnmatchcase(value, self.value))

    def __str__(self) -> str:
        return f"{self.key.removeprefix(_LABEL)}={self.value}"


def all_hold(conditions: Collection[Condition], process: RecordedProcess) -> bool:
    """Conditions on one key are alternatives, and every key must have one that holds."""
    holding = {each.key for each in conditions if each.holds(process)}
    return holding == {each.key for each in conditions}
