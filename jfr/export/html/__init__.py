"""The HTML report: one file that holds its data, script and style, and fetches nothing."""

from jfr.export.html.document import render

html_report = render

__all__ = ["html_report", "render"]
