"""Writes the diagnosis of a JVM that has ended, beside its last file."""

from pathlib import Path

import jfr
from jfr.api.views import analyze
from jfr.export.html import render
from jfr.model.query import Query
from jfr.write.files import replacing
from recorder.watching.store import DIAGNOSIS, NEWEST


def write_diagnosis(folder: Path, query: Query) -> str:
    """Gives its first sentence. The text comes last, so that a cut attempt is made again."""
    files = {}
    try:
        with jfr.open(_last_file(folder), on_damage=lambda _: None) as recording:
            report = analyze([recording], "diagnose", query)
        assert report.answer is not None
        headline, text = report.answer.sentences[0], jfr.text_report(report)
        files = {
            "diagnosis.json": jfr.json_report(report).encode(),
            "diagnosis.html": render(report),
        }
    except jfr.JfrError as error:
        headline = text = f"There is no diagnosis: {error}."
    for name, content in (*files.items(), (DIAGNOSIS, f"{text.rstrip()}\n".encode())):
        with replacing(folder / name) as file:
            file.write(content)
    return headline


def _last_file(folder: Path) -> Path:
    """The agent may have begun its spare file while no watcher was there to rename that."""
    spare = folder / f"{NEWEST}.next"
    return spare if spare.exists() and spare.stat().st_size else folder / NEWEST
