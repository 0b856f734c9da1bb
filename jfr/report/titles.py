"""What a heading calls each view, and a leak."""

from jfr.format.text import printable
from jfr.model.report import Report, ViewName

TITLES: dict[ViewName, str] = {
    "leaks": "Native memory not freed",
    "allocs": "Native memory allocated",
    "peak": "Native memory at the peak",
    "memory": "Resident memory",
    "diagnose": "Why the process grows",
    "holders": "What the memory is, and who holds it",
}
_OF_PROFILES = {
    "cpu": "On the processor",
    "wall": "Wall clock",
    "alloc": "Allocated on the Java heap",
    "lock": "Waited for locks",
    "live": "Objects that are still alive",
}


def title_of(report: Report) -> str:
    if report.profile:
        return _OF_PROFILES.get(report.profile.name) or printable(report.profile.name)
    return TITLES[report.view]


def leak_title(is_sure: bool) -> str:
    return "Leak" if is_sure else "Probable leak"
