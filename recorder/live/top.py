"""The main screen of `recorder top`: the parts of RSS above, and the sites below."""

import contextlib
import threading
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import ClassVar

from rich.table import Table
from rich.text import Text
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.widgets import DataTable, Footer, Static

from jfr.format.text import printable
from jfr.model.memory import ResidentMemory
from jfr.model.sites import Site
from jfr.report import units
from jfr.report.conclusion import limit_sentence
from jfr.report.memory_text import PART_COLUMNS, part_cells
from jfr.stacks.frames import allocating_frame, label, place_of
from recorder.live.reading import LiveReader, Reading
from recorder.live.site_screen import SiteScreen

_MOST_SITES = 200
_REFRESH_SECONDS = 1.0
# Judging very many sites rests this many times as long as it took.
_REST = 4
_SITE_COLUMNS = (("Live", 9), ("Growth", 11), ("Blocks", 9), ("Verdict", 8), ("Site", None))


class Update(Message):
    def __init__(self, reading: Reading | Exception, has_ended: bool) -> None:
        super().__init__()
        self.reading, self.has_ended = reading, has_ended


class Top(App[None]):
    ENABLE_COMMAND_PALETTE = False
    CSS = """
    #title { background: $primary; color: $text; padding: 0 1; }
    #conclusion, #parts { padding: 0 1; }
    #sites { height: 1fr; min-height: 3; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("q", "quit", "Quit", priority=True),
        Binding("ctrl+c", "quit", show=False, priority=True),
        Binding("b", "order(False)", "By bytes"),
        Binding("g", "order(True)", "By growth"),
        Binding("m", "toggle_parts", "Parts"),
    ]

    def __init__(
        self,
        title: str,
        path: Path,
        has_ended: Callable[[], bool],
        must_quit: Callable[[], bool],
        own: Sequence[str] = (),
    ) -> None:
        super().__init__()
        self._path, self._has_ended, self._must_quit = path, has_ended, must_quit
        self._own = own
        self._heading = printable(title)
        self._title = Static(Text(self._heading, no_wrap=True), id="title")
        self._conclusion = Static("Waiting for the first snapshot.", id="conclusion")
        self._parts = Static(id="parts")
        self._table: DataTable[Text] = DataTable(id="sites", cursor_type="row")
        self._sites: tuple[Site, ...] = ()
        self._rows: list[Site] = []
        self._by_growth = False
        self._leaving = threading.Event()
        self._reader = threading.Thread(target=self._keep_reading, daemon=True)

    def compose(self) -> ComposeResult:
        yield from (self._title, self._conclusion, self._parts, self._table, Footer())

    def on_mount(self) -> None:
        for name, width in _SITE_COLUMNS:
            self._table.add_column(name if width else f"{name} (Enter opens it)", width=width)
        self.set_interval(0.1, self._quit_if_asked)
        self._reader.start()

    def on_unmount(self) -> None:
        self._leaving.set()

    def on_update(self, update: Update) -> None:
        reading = update.reading
        if isinstance(reading, Exception):
            raise reading
        if update.has_ended:
            self._title.update(Text(f"The recording has ended. {self._heading}", no_wrap=True))
        if reading.memory:
            self._conclusion.update(_conclusion(reading.memory, reading.problem))
            self._parts.update(_parts_table(reading.memory))
        if reading.problem is None:
            self._sites = reading.sites
            self._show_sites()

    def on_data_table_row_selected(self, selected: DataTable.RowSelected) -> None:
        if selected.cursor_row < len(self._rows):
            self.push_screen(SiteScreen(self._rows[selected.cursor_row]))

    def action_order(self, by_growth: bool) -> None:
        self._by_growth = by_growth
        self._table.move_cursor(row=0)
        self._show_sites()

    def action_toggle_parts(self) -> None:
        self._parts.display = not self._parts.display

    def _quit_if_asked(self) -> None:
        if self._must_quit():
            self.exit()

    def _keep_reading(self) -> None:
        with contextlib.closing(LiveReader(self._path, self._own)) as reader:
            self._read_until_end(reader)

    def _read_until_end(self, reader: LiveReader) -> None:
        has_ended, rest = False, _REFRESH_SECONDS / 2
        while not has_ended and not self._leaving.wait(rest):
            began = time.thread_time()
            try:
                has_ended = self._has_ended()
                self.post_message(Update(reader.read(), has_ended))
            except Exception as error:  # The screen must not go on showing old figures.
                self.post_message(Update(error, has_ended=True))
                return
            rest = max(_REFRESH_SECONDS, _REST * (time.thread_time() - began))

    def _show_sites(self) -> None:
        """The cursor stays on its site when the order changes, unless it is at the top."""
        table = self._table
        chosen = (
            self._rows[table.cursor_row].key if 0 < table.cursor_row < len(self._rows) else None
        )
        order = sorted(self._sites, key=_growth, reverse=True) if self._by_growth else self._sites
        self._rows = list(order[:_MOST_SITES])
        left, top = table.scroll_offset
        table.clear()
        table.add_rows(_site_cells(site) for site in self._rows)
        row = next((at for at, site in enumerate(self._rows) if site.key == chosen), 0)
        table.scroll_to(left, top, animate=False, immediate=True)
        table.move_cursor(row=row, scroll=chosen is not None)


def _growth(site: Site) -> tuple[bool, float]:
    return site.verdict == "growing", site.bytes_per_second or 0


def _conclusion(memory: ResidentMemory, problem: str | None) -> Text:
    text = Text(printable(memory.conclusion), style="bold")
    if memory.limit and memory.limit.seconds_left is not None:
        text.append(f" {limit_sentence(memory.limit)}", style="not bold")
    return text.append(f" {printable(problem)}" if problem else "", style="not bold")


def _parts_table(memory: ResidentMemory) -> Table:
    table = Table(box=None, padding=(0, 1), pad_edge=False)
    for name in PART_COLUMNS:
        is_figure = name not in (PART_COLUMNS[0], PART_COLUMNS[-1])
        table.add_column(name, justify="right" if is_figure else "left", no_wrap=True)
    for part in memory.parts:
        table.add_row(*part_cells(part, memory), style="yellow" if part.growing else None)
    return table


def _site_cells(site: Site) -> list[Text]:
    growing = site.verdict == "growing"
    style = "yellow" if growing else ""
    figures = units.size(site.bytes), units.rate(site.bytes_per_second or 0) * growing
    frames = dict.fromkeys(filter(None, (place_of(site), allocating_frame(site.stack))))
    return [
        *(Text(each, style, justify="right") for each in (*figures, f"{site.count:,}")),
        Text(site.verdict or "", style),
        Text(printable(" > ".join(label(frame) for frame in frames) or "no stack")),
    ]
