"""Judges a recording against a limit on what Java code may leave allocated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import click

import jfr
from jfr.errors import UsageError
from jfr.model.sites import Site
from jfr.quantities import parse_size
from jfr.report.stack import stack_lines
from jfr.report.units import plural, size
from jfr.stacks.frames import is_jvm_internal
from recorder.errors import OptionError
from recorder.session import Session

_SITES_SHOWN = 5
_NO_JAVA_FRAMES = "no-java-frames"


@dataclass(frozen=True)
class LeakLimit:
    bytes: int
    suppress: tuple[str, ...]

    @classmethod
    def of(
        cls, over: int | str, suppress: str | Iterable[str], options: Mapping[str, object]
    ) -> "LeakLimit":
        if options.get("nofree") or options.get("rotate"):
            raise OptionError("a leak check needs frees and one file: leave out nofree and rotate")
        try:
            limit = parse_size(str(over))
        except UsageError as error:
            raise OptionError(str(error)) from None
        return cls(limit, (suppress,) if isinstance(suppress, str) else tuple(suppress))

    def check(self, session: Session) -> str | None:
        """What is wrong, with the stacks; None if nothing is. What cannot be judged is wrong."""
        if session.target_died:
            return "the JVM died during the leak check"
        for notice in session.latest.notices:
            if notice.code == _NO_JAVA_FRAMES:
                return f"leaks cannot be checked. {notice.message}"
        with jfr.open(session.path) as recording:
            if "jdk.JVMInformation" not in recording.counts():
                return "leaks cannot be checked: the process has no JVM; start it first"
            report = jfr.leaks(recording, suppress=self.suppress)
        sites = [site for site in report.sites if _is_from_java_code(site)]
        total = sum(site.bytes for site in sites)
        if total <= self.bytes:
            return None
        lines = [f"Java code left {size(total)} of native memory; the limit is {size(self.bytes)}."]
        for site in sites[:_SITES_SHOWN]:
            lines += ["", f"{size(site.bytes)} in {plural(site.count, 'block')}:"]
            lines += map(click.unstyle, stack_lines(site, fold=True))
        return "\n".join([*lines, "", f"All of it: jfr-read {session.path} --leaks"])


def _is_from_java_code(site: Site) -> bool:
    """Not CPython's memory, nor what the JVM keeps when it first loads or compiles a class."""
    return any(frame.kind == "java" for frame in site.stack) and not is_jvm_internal(site.stack)
