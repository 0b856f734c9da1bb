"""Puts the data and the files in `assets` together as one page."""

from __future__ import annotations

import base64
import gzip
import hashlib
import html
import json
from importlib.resources import files
from string import Template

from jfr.export.html.data import page_data
from jfr.model.report import Report
from jfr.version import VERSION

_ASSETS = files("jfr.export.html") / "assets"


def render(report: Report) -> bytes:
    """The page for a report's sites and the parts of RSS. In the memory view, RSS leads.

    Nothing from a recording is in the markup: it is all in the base64 of the compressed data.
    """
    data = page_data(report)
    packed = gzip.compress(json.dumps(data, separators=(",", ":")).encode(), 5, mtime=0)
    script, style = _joined(".js"), _joined(".css")
    page = Template((_ASSETS / "page.html").read_text(encoding="utf-8")).substitute(
        title=html.escape(data["title"]),
        version=VERSION,
        data=base64.b64encode(packed).decode(),
        script=script,
        script_hash=_policy_hash(script),
        style=style,
        style_hash=_policy_hash(style),
    )
    return page.encode()


def _joined(suffix: str) -> str:
    """The scripts only declare things, so their order is free but for `main.js`, which runs."""
    assets = [asset for asset in _ASSETS.iterdir() if asset.name.endswith(suffix)]
    assets.sort(key=lambda asset: (asset.name == "main.js", asset.name))
    return "\n".join(asset.read_text(encoding="utf-8") for asset in assets)


def _policy_hash(text: str) -> str:
    return "sha256-" + base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()
