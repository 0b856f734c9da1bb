"""`recorder watch`: records JVMs for good, and tells Prometheus what grows."""

import os
import re
import time
from pathlib import Path

import click

from jfr.quantities import parse_size
from recorder.cli import parameters
from recorder.cli.foreground import stop_signals
from recorder.cli.messages import say

_LOOPBACK = "127.0.0.1"
_STEP_SECONDS = 1


def _pids(_: click.Context, __: click.Parameter, typed: tuple[str, ...]) -> list[int]:
    try:
        return [parameters.pid(e) for text in typed for e in text.replace(",", " ").split() or [""]]
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


def _address(typed: str) -> tuple[str, int]:
    host, _, port = typed.strip().removeprefix("http://").rstrip("/").rpartition(":")
    if not re.fullmatch(r"[0-9]{1,5}", port) or int(port) > 65535:
        raise ValueError(f"{typed!r} is no address; write one like 127.0.0.1:9737")
    return host.strip("[]") or _LOOPBACK, int(port)


def _share(typed: str) -> float:
    match = re.fullmatch(r"([0-9]+\.?[0-9]*|\.[0-9]+) *(%?)", typed.strip())
    number = float(match[1]) if match else -1
    share = number / 100 if (match and match[2]) or number > 1 else number
    if not 0 <= share <= 1:
        raise ValueError(f"{typed!r} is no share of the limit; write one like 80%")
    return share


@click.command("watch", epilog=parameters.AGENT_OPTIONS_HELP)
@click.option(
    "--jvm",
    "pids",
    metavar="PID",
    multiple=True,
    callback=_pids,
    help="A JVM, and the one that replaces it after a restart. Repeatable.",
)
@click.option(
    "--all", "of_all", is_flag=True, help="Every JVM that you may attach to, as it appears."
)
@parameters.agent_options_argument
@click.option(
    "-o",
    "--output",
    metavar="FOLDER",
    default="recordings",
    type=click.Path(readable=False),
    help="Where to keep the recordings (recordings).",
)
@click.option("--max-disk", metavar="SIZE", default="1g", help="The most that they take (1g).")
@click.option(
    "--listen",
    metavar="HOST:PORT",
    default=f"{_LOOPBACK}:9737",
    type=_address,
    help=f"Where to serve /metrics and /debug/pprof/heap ({_LOOPBACK}:9737).",
)
@click.option(
    "--start-at",
    metavar="SHARE",
    default="0",
    type=_share,
    help="Attach only once memory has reached this share of the limit, such as 80%.",
)
@parameters.own_option
def command(
    pids: list[int],
    of_all: bool,
    words: tuple[str, ...],
    output: str,
    max_disk: str,
    listen: tuple[str, int],
    start_at: float,
    own: tuple[str, ...],
) -> None:
    """Keep JVMs recorded, and serve what grows to Prometheus.

    When a JVM ends, its diagnosis is written beside its last file. Ctrl-C or SIGTERM stops the
    recordings. After any other end they go on, and the next watch takes them over.

    \b
    Examples:
      recorder watch --jvm 1234
      recorder watch --all -o /var/lib/jfr-recorder --max-disk 2g
      recorder watch --all --start-at 80%
    """
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from jfr.model.query import Query
    from recorder.watching.server import Server
    from recorder.watching.store import Store
    from recorder.watching.watcher import SMALLEST_BOUND, Plan, Watcher

    if bool(pids) == of_all:
        raise click.UsageError("say which JVMs, with either --jvm PID or --all")
    if (most_bytes := parse_size(max_disk)) < SMALLEST_BOUND:
        raise click.UsageError("--max-disk must be 1m or more")
    pids += [parameters.pid(word) for word in words if pids and _is_pid(word)]  # --jvm 12 34
    words = tuple(word for word in words if not (pids and _is_pid(word)))
    store = Store(Path(output).expanduser(), most_bytes)
    watcher = Watcher(Plan(pids, words, start_at, Query(own=own)), store, say)
    with stop_signals() as stop, Server(*listen, watcher) as server:
        server.serve_in_background()
        say(f"Watching. The metrics are at {server.url}/metrics")
        try:
            watcher.catch_up()
            while not stop.is_made:
                watcher.step()
                time.sleep(_STEP_SECONDS)
        finally:
            watcher.stop()


def _is_pid(word: str) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,8}", word))
