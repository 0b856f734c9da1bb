"""What each view is called in a heading."""

from jfr.analysis.model import View

TITLES: dict[View, str] = {
    "leaks": "Native memory not freed",
    "allocs": "Native memory allocated",
    "peak": "Native memory at the peak",
}
