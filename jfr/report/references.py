"""Says of the objects that a native thread's local references keep that this is their cause."""

from __future__ import annotations

from dataclasses import replace

from jfr.model.sites import Site
from jfr.report.causes import CAUSES
from jfr.stacks.callbacks import receiver_of_object
from jfr.stacks.frames import label

REFERENCES_NOTICE = "local-references"


def with_receiver(site: Site) -> Site:
    """For a growing site whose memory a collection could free, given the agent's notice."""
    receiver = receiver_of_object(site.stack)
    if receiver is None or site.place is None or site.cause is None:
        return site
    said = (
        f"{label(receiver)} gets a local reference to each object from {label(site.place)}. "
        f"While it lasts, no collection frees these {site.cause.name}."
    )
    return replace(
        site,
        cause=CAUSES["jni-local-references"],
        place=receiver,
        library_frame=site.place,
        related=(site.place, *site.related),
        details=(said,),
    )
