"""The screen of `recorder top` that shows one site's stack."""

from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.screen import Screen
from textual.widgets import Footer, Static

from jfr.format.text import printable
from jfr.model.sites import Site
from jfr.report import units
from jfr.stacks.frames import label, place_of


class SiteScreen(Screen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,enter", "dismiss", "Back")]

    def __init__(self, site: Site) -> None:
        super().__init__()
        self._site = site

    def compose(self) -> ComposeResult:
        with VerticalScroll():
            yield Static(_describe(self._site))
        yield Footer()


def _describe(site: Site) -> Text:
    blocks = units.plural(site.count, site.noun)
    bounds = f"{units.size(site.bytes_low)} to {units.size(site.bytes_high)}"
    text = Text()
    text.append(f"{units.size(site.bytes)} in {blocks} ({bounds})\n", style="bold")
    sentences = list(site.details)
    if site.diagnosis:
        sentences.insert(0, f"{site.diagnosis.verdict}: {site.diagnosis.evidence}")
    if site.cause:
        sentences.append(": ".join(filter(None, (site.cause.name, site.cause.remedy))))
    for sentence in sentences:
        text.append(f"{printable(sentence)}\n")
    own = place_of(site)
    for frame in site.stack:
        style = "bold" if frame is own else "cyan" if frame.kind == "native" else ""
        text.append(f"\n  {printable(label(frame))}", style=style)
        text.append(f"  {printable(frame.library or '')}", style="dim")
    return text.append("\n  ..." * site.truncated)
