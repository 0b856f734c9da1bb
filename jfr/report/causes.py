"""The name of a site's cause, and the advice that its evidence supports."""

from __future__ import annotations

from functools import lru_cache

from jfr.model.kinds import Kind
from jfr.model.libraries import KnownLibraries
from jfr.model.sites import Cause
from jfr.report.units import plural_of
from jfr.stacks.libraries import built_in


def cause_named(
    code: str | None, kind: Kind, known: KnownLibraries | None = None, *, piles_up: bool = True
) -> Cause | None:
    """A kind that has a remedy is a cause itself, under its own name."""
    if code == kind.name and kind.remedy:
        return Cause(plural_of(kind.noun), kind.remedy, code)
    return _causes(known or built_in(), piles_up)[code] if code else None


@lru_cache(maxsize=8)
def _causes(known: KnownLibraries, piles_up: bool) -> dict[str, Cause]:
    return {
        each.code: Cause(each.name, f"{each.advice} {each.remedy * piles_up}".strip(), each.code)
        for each in known.causes
    }


CAUSES = _causes(built_in(), True)
