"""What tells the user's Java code from that of libraries. Each chunk repeats these."""

from dataclasses import dataclass

from jfr.events import RECORDER
from jfr.format.declare import Ticks, event


@event("profiler.MainJar", category=RECORDER)
@dataclass(frozen=True)
class MainJar:
    """What `java -jar` runs. `manifest` is up to 4 KiB of that file as it is stored, in hex."""

    startTime: Ticks
    path: str
    manifest: str
    isDeflated: bool


@event("profiler.ClassSource", category=RECORDER)
@dataclass(frozen=True)
class ClassSource:
    """Where the first class of a package that was seen in a stack had been loaded from.

    `name` is as in `com/shop/`, or a class that has no package. `path` is that of the URL in its
    protection domain, or the last 256 characters of it.
    """

    startTime: Ticks
    name: str
    path: str
