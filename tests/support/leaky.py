"""Starts `Leaky.java`, and finds its lines in a report."""

from tests.support.java import SOURCES, java_command
from tests.support.native import c_library

QUICK = ("-XX:+UseSerialGC", "-Xmx256m", "-XX:-UsePerfData")


def leaky_command(jdk, agent=None, flags=()):
    return java_command(jdk, "Leaky", flags=[*QUICK, *flags], agent=agent)


def load_library(target, library=None):
    target.ask(f"load {library or c_library('leaky')}", "done")


def line_of(marker):
    lines = (SOURCES / "Leaky.java").read_text().splitlines()
    [number] = [n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}")]
    return number


def sites_at(report, marker):
    """The sites of a JSON report whose stack passes through the line with this comment."""
    line = line_of(marker)
    return [
        site
        for site in report["sites"]
        if any(f["name"].startswith("Leaky.") and f["line"] == line for f in site["stack"])
    ]


def bytes_at(report, marker, through="Java_Leaky_lose"):
    sites = sites_at(report, marker)
    return sum(site["bytes"] for site in sites if through in names(site))


def names(site):
    return [frame["name"] for frame in site["stack"]]
