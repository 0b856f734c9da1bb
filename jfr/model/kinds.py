"""What the judge and the reports know of a kind of resource."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Kind:
    """Something that is taken somewhere and perhaps given back. `replay/kinds.py` declares them."""

    name: str
    """A site's `kind`."""
    noun: str
    """What one is called."""
    part: str
    """The part of RSS that they lie in: a key of `PART_LABELS`."""
    remedy: str | None = None
    """What helps where they pile up. Without one, the frames of each site suggest a cause."""
    noun_in_verdicts: str | None = None
    """If that is not `noun`."""
    only_growth_counts: bool = False
    """Every healthy process takes these, so only the sites at which they pile up are reported."""
    is_in_allocator_totals: bool = False
    """Whether the allocator's own totals count these bytes, and no other kind's sites do."""
