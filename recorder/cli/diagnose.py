"""`recorder diagnose`: records a process until it is clear why it grows, and says so."""

from __future__ import annotations

from collections.abc import Sequence

import click

from jfr.export.files import STANDARD_OUTPUT, check_target, write_target
from jfr.model.query import Query
from jfr.model.report import Report
from jfr.quantities import parse_rate
from jfr.report.units import duration
from recorder.agent.options import check, escape
from recorder.attaching import Target
from recorder.cli import parameters
from recorder.cli.foreground import StopRequest, stop_signals, ticks
from recorder.cli.messages import say
from recorder.cli.render import say_ended, short_path
from recorder.cli.so_far import finding_so_far
from recorder.cli.status_line import StatusLine
from recorder.diagnosis.escalation import ESCALATIONS
from recorder.diagnosis.inquiry import Inquiry
from recorder.errors import RecorderError
from recorder.output.file import resolve

_QUIET_SECONDS = 60


@click.command("diagnose")
@parameters.target_options
@parameters.agent_options_argument
@parameters.output_option
@click.option("-d", "--duration", "longest", metavar="TIME", help="The longest to record (5m).")
@parameters.own_option
@click.option(
    "--libraries",
    metavar="FILE",
    multiple=True,
    help="A YAML file that adds to what is known of libraries. Repeatable.",
)
@click.option("--gentle", is_flag=True, help="Never change code, even if the answer needs it.")
@parameters.json_option
@click.option("--html", metavar="FILE", help="Also write the answer as a page that works offline.")
@click.option(
    "--fail-growth",
    metavar="SIZE/TIME",
    help="Exit with 3 if leaks add more than this, such as 10m/h.",
)
def command(
    target: Target,
    words: tuple[str, ...],
    output: str | None,
    longest: str | None,
    own: tuple[str, ...],
    libraries: tuple[str, ...],
    gentle: bool,
    as_json: bool,
    html: str | None,
    fail_growth: str | None,
) -> int:
    """Find out why a running process grows.

    It records until the answer is settled, prints it, and keeps the file. Ctrl-C prints what is
    known so far. The process runs on as it was.

    Agent options are those of `recorder attach`, with nativemem=auto as the default. If the
    answer needs an option that patches code, it says so and turns that on until it ends.

    \b
    Examples:
      recorder diagnose --jvm 1234
      recorder diagnose --jvm 1234 -d 30m --own com.shop --html answer.html
      recorder diagnose --pid 5678 --json
    """
    from jfr.report.gates import gate
    from jfr.stacks.libraries import read_libraries
    from recorder.cli.report import full_report

    most_growth = None if fail_growth is None else parse_rate(fail_growth)
    if html == STANDARD_OUTPUT and as_json:
        raise click.UsageError("--json and --html would both write to standard output")
    if html is not None and html != STANDARD_OUTPUT:
        check_target("html", html, [str(resolve(check(words, output).file, target.pid))])
    known = read_libraries(*libraries) if libraries else None
    query = Query(own=own, libraries=known, keeps_bundles=html is None)
    words += () if longest is None else (f"duration={escape(longest)}",)
    with stop_signals() as stop:
        session = record_until_settled(target, words, output, query, stop, gentle=gentle).session
    status = 0
    try:
        say_ended(session, target.pid)
    except RecorderError as error:
        if not session.path.exists():
            raise
        say(f"recorder: {error}")  # What was written before still has an answer.
        status = error.exit_status
    say("")
    report = full_report(session.path, "diagnose", query)
    _present(report, as_json, html)
    if failure := gate(report, most_growth=most_growth):
        say(f"recorder: {failure.message}")
        return status or failure.exit_status
    return status


def _present(report: Report, as_json: bool, html: str | None) -> None:
    from recorder.cli.report import print_report

    if html != STANDARD_OUTPUT:
        print_report(report, as_json=as_json)
    if html is not None:
        from jfr.export.html import render

        if write_target(html, render(report)):
            say(f"Wrote {html}.")


def record_until_settled(
    target: Target,
    words: Sequence[str],
    output: str | None,
    query: Query,
    stop: StopRequest,
    *,
    gentle: bool = False,
) -> Inquiry:
    allowed = () if gentle else ESCALATIONS
    with (
        StatusLine() as line,
        Inquiry(target, words, output, query, escalations=allowed, tell=line.say) as inquiry,
    ):
        session = inquiry.session
        if session.earlier:
            say(f"Kept the earlier file as {short_path(session.earlier)}.")
        say(
            f"Recording process {target.pid} to {short_path(session.path)} until the answer is "
            f"settled, for at most {duration(inquiry.longest)}. Ctrl-C stops."
        )
        _follow(inquiry, line, stop)
    line.tell_notices(inquiry.session.latest)
    return inquiry


def _follow(inquiry: Inquiry, line: StatusLine, stop: StopRequest) -> None:
    """Without a terminal, a look gets a line only if it has news, or after a minute."""
    told, told_at = None, 0.0
    for _ in ticks(lambda: inquiry.session, stop):
        has_looked = inquiry.advance()
        line.tell_notices(inquiry.session.latest)
        if inquiry.is_settled:
            return
        text = f"{duration(inquiry.seconds)}: {finding_so_far(inquiry.answer)}"
        line.show(text)
        if has_looked and not line.is_live:
            news = finding_so_far(inquiry.answer, with_rate=False)
            if news != told or inquiry.seconds >= told_at + _QUIET_SECONDS:
                told, told_at = news, inquiry.seconds
                say(text)
