"""The HTML report: one file that holds its data, script and style, and fetches nothing."""

from jfr.export.html.document import render

__all__ = ["render"]
