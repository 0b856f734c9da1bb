"""Decides whether an answer calls for a recording that sees more."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jfr.model.answer import Answer


@dataclass(frozen=True)
class Escalation:
    """An agent option that a plain recording leaves off."""

    option: str
    is_called_for: Callable[[Answer], bool]
    message: str
    """Tells the user what is turned on, and why."""


def _hides_calls(answer: Answer) -> bool:
    """What the user's own options left out, patching would not bring back."""
    return any(
        each.cause == "unseen" and each.reason not in ("filtered", "frees-not-recorded")
        for each in answer.findings
    )


#: What `diagnose` may turn on, unless it is to be gentle. The first that is called for goes first.
ESCALATIONS = (
    Escalation(
        "entries",
        _hides_calls,
        "Some calls of the allocator go round the hooks. Recording anew with the option `entries`, "
        "which patches the allocator's code until it ends. To forbid that, use --gentle.",
    ),
    Escalation(
        "pools",
        lambda answer: any(each.reason == "pool-grows" for each in answer.findings),
        "A pool of buffers grows. Recording anew with the option `pools`, which rewrites a few of "
        "its methods until it ends. To forbid that, use --gentle.",
    ),
)


def escalation_for(
    answer: Answer, options: str, allowed: Sequence[Escalation]
) -> Escalation | None:
    """The first that the answer calls for. An option that `options` names, on or off, is left."""
    named = {word.partition("=")[0] for word in options.replace(",", " ").split()}
    unused = (each for each in allowed if each.option not in named)
    return next((each for each in unused if each.is_called_for(answer)), None)
