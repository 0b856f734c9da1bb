"""The errors and warnings that users see, each one line long."""

from __future__ import annotations


class JfrError(Exception):
    """A failure whose message names the cause and the way out."""

    exit_status = 1


class UsageError(JfrError):
    """The request itself is wrong, whatever the recording holds."""

    exit_status = 2


class FormatError(JfrError):
    """The input is no recording, or nothing of it can be read."""


class DeclarationError(JfrError):
    """A class cannot serve as an event type."""


class MissingExtraError(JfrError):
    """A feature needs a package from one of the distribution's extras."""

    @classmethod
    def of(cls, feature: str, extra: str) -> MissingExtraError:
        command = f"pip install '.[{extra}]'"
        return cls(f"{feature} needs the '{extra}' extra: {command} in jfr-recorder's folder")


class UnknownTypeWarning(UserWarning):
    """A name or glob matches no event type of the recording."""


class DamageWarning(UserWarning):
    """Part of a recording was left out; the rest is read as usual."""

    def __init__(self, source: str, offset: int, problem: str, unflushed: bool = False) -> None:
        super().__init__(source, offset, problem, unflushed)
        self.source = source
        self.offset = offset
        self.problem = problem
        #: Only an unfinished flush was left out, as is normal for a live or killed process.
        self.unflushed = unflushed

    def __str__(self) -> str:
        return f"{self.source}: at offset {self.offset}: {self.problem}"
