"""`recorder attach`: records a process that is already running."""

import click

from recorder.agent.options import escape, join, records_frees
from recorder.attaching import Target, start_recording
from recorder.cli import parameters
from recorder.cli.foreground import follow, stop_signals
from recorder.cli.messages import say
from recorder.cli.render import read_command, say_ended, say_headline, short_path
from recorder.session import Session


@click.command("attach", epilog=parameters.AGENT_OPTIONS_HELP)
@parameters.target_options
@parameters.agent_options_argument
@parameters.output_option
@click.option("-d", "--duration", metavar="TIME", help="Stop after this long: 30s, 5m, 2h.")
@click.option("--detach", is_flag=True, help="Return once the recording is under way.")
@click.option("--report", is_flag=True, help="Print the leak report at the end.")
def command(
    target: Target,
    words: tuple[str, ...],
    output: str | None,
    duration: str | None,
    detach: bool,
    report: bool,
) -> None:
    """Record a running process.

    Recording goes on until Ctrl-C, SIGTERM, the end of the duration, or the process's exit.

    \b
    Examples:
      recorder attach --jvm 1234
      recorder attach --jvm 1234 -d 5m --report
      recorder attach --jvm 1234 nativemem=0 -d 10s -o exact.jfr
      recorder attach --jvm 1234 rotate=1h keep=24 --detach
      recorder attach --pid 5678
    """
    if detach and report:
        raise click.UsageError("--report needs the recording's end, and --detach does not wait")
    options = join([*words, "" if duration is None else f"duration={escape(duration)}"])
    with stop_signals() as stop:
        session = start_recording(target, options, output)
        if session.earlier:
            say(f"Kept the earlier file as {short_path(session.earlier)}.")
        begun = f"Recording process {target.pid} to {short_path(session.path)}"
        if detach and not stop.is_made:
            say(f"{begun}. To finish: recorder stop {target}")
            _detach(session)
            return
        say(f"{begun}. Ctrl-C stops.")
        status = follow(session, stop)
    say_ended(session, target.pid)
    if report:
        from recorder.cli.report import full_report, print_report

        print_report(
            full_report(session.path, "leaks" if records_frees(status.options) else "allocs")
        )
    else:
        say_headline(session.path, status.options)
        say(f"Next: {read_command(session.path, status.options)}")


def _detach(session: Session) -> None:
    for notice in session.latest.notices:
        say(f"Note: {notice.message}")
    if supplier := session.detach():
        say(f"The agent cannot write to that folder, so process {supplier} rotates the files.")
