"""`recorder inspect`: says what a running process's memory is, and who holds it."""

import os
import signal

import click

from jfr.model.query import Query
from jfr.progress import Progress
from recorder.attaching import Target
from recorder.cli import parameters
from recorder.cli.messages import say
from recorder.cli.render import short_path


@click.command("inspect")
@parameters.target_options
@click.option(
    "--heap-dump",
    is_flag=True,
    help="Also find the Java objects that hold memory. The JVM stops while it writes its heap.",
)
@click.option(
    "--dump-dir",
    metavar="FOLDER",
    help="Where the JVM writes that, as the JVM sees it (/tmp, or else /var/tmp).",
)
@click.option(
    "--show-content", is_flag=True, help="Show and store typical strings, which may be secret."
)
@parameters.output_option
@parameters.own_option
@parameters.json_option
def command(
    target: Target,
    heap_dump: bool,
    dump_dir: str | None,
    show_content: bool,
    output: str | None,
    own: tuple[str, ...],
    as_json: bool,
) -> None:
    """Explain a process that has already grown.

    It reads malloc's blocks while the process runs on, and says what they are and who holds them.
    If the process is being recorded, the result joins that recording, and -o names a copy.

    \b
    Examples:
      recorder inspect --jvm 1234
      recorder inspect --jvm 1234 --heap-dump
    """
    if dump_dir is not None and not heap_dump:
        raise click.UsageError("--dump-dir goes with --heap-dump")
    # numpy would start a thread for each core at import, for algebra that is never done here.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from recorder.cli.report import full_report, print_report
    from recorder.inspection.recording import Wishes, inspect

    # Each then ends the command as Ctrl-C does, which removes the dump and the hooks.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    with Progress() as progress:
        wishes = Wishes(heap_dump, dump_dir, show_content)
        path = inspect(target, output, wishes, say, progress.update)
    say(f"Wrote the result to {short_path(path)}.")
    say("")
    print_report(full_report(path, "holders", Query(own=own)), as_json=as_json)
