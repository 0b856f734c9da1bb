"""The first sentence of `jfr-read --diagnose`, for the summary of a finished recording."""

import contextlib
import multiprocessing
import signal
from multiprocessing.connection import Connection
from pathlib import Path

# Most files take under a second. Nobody should wait long for a line that they did not ask for.
_LONGEST_SECONDS = 10.0


def headline(path: Path, longest_seconds: float = _LONGEST_SECONDS) -> str | None:
    """None if the file has no answer, or takes too long. A child reads it, so it can be ended."""
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=_send_headline, args=(path, sender))
    with receiver:
        with sender:
            try:
                child.start()
            except OSError:  # A machine that is short of memory may refuse.
                return None
        try:
            return str(receiver.recv()) if receiver.poll(longest_seconds) else None
        except EOFError:
            return None
        finally:
            child.kill()
            child.join()


def _send_headline(path: Path, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    import jfr
    from jfr.model.query import Query
    from jfr.report.conclusion import conclusion
    from recorder.reading import read_report

    with contextlib.suppress(jfr.JfrError, OSError):
        sender.send(conclusion(read_report(path, "diagnose", Query(keeps_bundles=True)))[0])
