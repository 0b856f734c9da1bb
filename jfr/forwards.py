"""The import paths of release 1.0.0 that have moved. Nothing in this project uses them.

An old module is made when a program imports it, from the public names of its new homes.
"""

from __future__ import annotations

import importlib
import sys
from importlib.machinery import ModuleSpec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from types import ModuleType

#: Each old module under `jfr`, and where its names are now.
MOVED = {
    "analysis": "",
    "analysis.analysis": "api.analysis",
    "analysis.carried": "replay.carried",
    "analysis.causes": "judge.causes",
    "analysis.context": "replay.identity",
    "analysis.correlator": "replay.correlator",
    "analysis.diagnose": "judge.sites",
    "analysis.diff": "combine.diff",
    "analysis.estimate": "model.estimate",
    "analysis.facts": "replay.facts",
    "analysis.frames": "stacks.frames",
    "analysis.grouping": "replay.grouping",
    "analysis.history": "model.history",
    "analysis.merge": "combine.merge",
    "analysis.merge_notes": "combine.merge_notes",
    "analysis.merge_sites": "combine.merge_sites",
    "analysis.merge_time": "combine.merge_time",
    "analysis.model": "model.frames model.processes model.report model.sites",
    "analysis.naming": "stacks.naming",
    "analysis.notes": "report.notes",
    "analysis.order": "replay.order",
    "analysis.patterns": "stacks.patterns",
    "analysis.query": "model.query",
    "analysis.reachability": "replay.exit_scan",
    "analysis.selection": "combine.selection",
    "analysis.series": "model.sums",
    "analysis.tables": "model.sums",
    "analysis.tally": "replay.row_sums",
    "analysis.trackers": "model.history replay.resource",
    "analysis.trend": "judge.trend",
    "analysis.turnover": "judge.totals",
    "analysis.units": "report.units",
    "analysis.verdict": "judge.verdict",
    "analysis.views": "api.views",
    "events.recording": "events.recorder",
    "export.html.page": "",
    "export.listing": "report.listing",
    "export.titles": "report.titles",
    "fleet.compare": "combine.compare",
    "memory": "",
    "memory.evidence": "judge.findings",
    "memory.explain": "",
    "memory.findings": "report.findings",
    "memory.growth": "judge.forecast",
    "memory.model": "model.memory",
    "memory.ranking": "judge.ranking",
    "memory.render": "report.conclusion report.json report.memory_text",
    "memory.snapshots": "replay.snapshots",
    "memory.tracker": "replay.mappings",
    "symbols.demangle": "stacks.native_names",
    "symbols.embed": "export.symbolized",
    "symbols.notes": "report.symbols",
    "write.parts": "format.parts",
}
_PACKAGES = ("analysis", "memory")


def _explain(sources: Any, leaks: Any = None) -> Any:
    """`jfr.explain_memory(sources).memory`, but None for a recording without snapshots."""
    from jfr.api.views import analyze
    from jfr.model.query import Query

    return analyze(sources, "memory", Query()).memory


def _render_page(report: Any, memory: Any = None, *, of_memory: bool = False) -> bytes:
    from dataclasses import replace

    from jfr.export.html import render

    return render(replace(report, memory=memory, view="memory" if of_memory else report.view))


#: The old names that are now another name of the new home, or that need a function to stand in.
_RENAMED: dict[str, dict[str, Any]] = {
    "analysis.model": {
        "Frame": "NamedFrame",
        "Process": "RecordedProcess",
        "SiteKind": str,
        "View": "ViewName",
    },
    "events.recording": {
        "Library": "LibraryEvent",
        "Notice": "NoticeEvent",
        "Recording": "RecordingEvent",
    },
    "export.html.page": {"render": _render_page},
    "memory.explain": {"explain": _explain},
    "memory.model": {"MemoryReport": "ResidentMemory"},
}


class _Importer:
    """Python asks it only for modules that it has not found elsewhere."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, old = name.partition(".")
        if package != "jfr" or old not in MOVED:
            return None
        return ModuleSpec(name, self, is_package=old in _PACKAGES)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        old, names = module.__name__.removeprefix("jfr."), vars(module)
        for home in MOVED[old].split():
            found = vars(importlib.import_module(f"jfr.{home}"))
            names.update({name: found[name] for name in found if not name.startswith("_")})
        for name, new in _RENAMED.get(old, {}).items():
            names[name] = names[new] if isinstance(new, str) else new


def install() -> None:
    sys.meta_path.append(_Importer())
