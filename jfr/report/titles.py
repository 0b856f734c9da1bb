"""What each view is called in a heading."""

from jfr.model.report import ViewName

TITLES: dict[ViewName, str] = {
    "leaks": "Native memory not freed",
    "allocs": "Native memory allocated",
    "peak": "Native memory at the peak",
    "memory": "Resident memory",
    "diagnose": "Why the process grows",
    "holders": "What the memory is, and who holds it",
}
