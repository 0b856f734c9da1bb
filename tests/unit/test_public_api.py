"""What `jfr` and `recorder` export is enough, and what release 1.0.0 offered still works."""

import ast
import dataclasses
import importlib
import pickle
import re
import typing
from collections import Counter
from pathlib import Path

import pytest

import jfr
import recorder
from jfr.events import agent_events
from jfr.format.declare import declared_type
from jfr.forwards import MOVED
from jfr.model.query import Query
from recorder.agent.options import check
from tests.support.examples import PAGES, blocks
from tests.support.recordings import written
from tools import ROOT

VERSION_1 = Path(__file__).parents[1] / "data" / "format-1.jfr"

RELEASED = {
    "jfr": "Address Annotation Bytes Chunk DamageWarning Duration Field Float32 Follower "
    "FormatError Frame Free Instant Int32 JfrError Label Malloc Percentage Record Recording "
    "StackTrace Thread Ticks Type Unit Writer allocs analyze_fleet event leaks open peak repair "
    "stack_of thread_of",
    "jfr.analysis.estimate": "Estimate",
    "jfr.analysis.frames": "allocating_frame label own_frame",
    "jfr.analysis.model": "BLOCK_CLASSES LOST BlockClass Cause Change Diagnosis Frame Library Note "
    "Process Report Site SiteKind SizeClass Skipped Spread Stack Symbolizer Timeline Verdict View",
    "jfr.analysis.patterns": "Patterns read_patterns",
    "jfr.analysis.query": "Query",
    "jfr.analysis.units": "duration plural rate size",
    "jfr.analysis.views": "allocs analyze leaks peak",
    "jfr.events.recording": "Library Notice Recording Statistics",
    "jfr.export.html.page": "render",
    "jfr.memory.explain": "explain",
    "jfr.memory.model": "PART_LABELS Finding Folder Limit MemoryReport Part",
    "jfr.memory.render": "limit_sentence memory_json memory_text",
    "jfr.report.text": "TextOptions text_report",
    "jfr.symbols.symbolizer": "DebugInfo",
    "recorder": "NotRecordingError Notice OptionError RecorderError Session Status agent_path "
    "attach record",
}


@pytest.mark.parametrize("path", sorted({*RELEASED, *(f"jfr.{old}" for old in MOVED)}))
def test_a_released_path_has_its_names(path):
    module = importlib.import_module(path)
    assert [name for name in RELEASED.get(path, "").split() if not hasattr(module, name)] == []


def test_a_program_for_release_1_works():
    from jfr.analysis import model, units
    from jfr.export.html.page import render
    from jfr.memory.explain import explain
    from jfr.memory.model import MemoryReport

    report = jfr.leaks(VERSION_1)
    assert isinstance(report, model.Report)
    assert units.size(report.total_bytes) == "1.48 MiB"
    main = report.sites[0].stack[-1]
    assert main == model.Frame("Specimen.main", "java", None, None, 11)
    assert dataclasses.asdict(dataclasses.replace(main, line=None))["line"] is None
    memory = explain(VERSION_1, report)
    assert isinstance(memory, MemoryReport)
    assert memory.conclusion.startswith("RSS is")
    assert memory.part("malloc_retained").bytes < memory.rss
    assert b"<title>Resident memory" in render(report, memory, of_memory=True)
    assert explain(written([jfr.Free(0, None, None, 16)])) is None
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("jfr.analysis.nothing")


def classes_within(value):
    if isinstance(value, tuple):
        return {each for item in value for each in classes_within(item)}
    if not type(value).__module__.startswith("jfr"):
        return set()
    names = [f.name for f in dataclasses.fields(value)] if dataclasses.is_dataclass(value) else []
    return {type(value), *classes_within(tuple(getattr(value, name) for name in names))}


def test_every_type_in_a_result_is_exported(tmp_path):
    (tmp_path / "broken.jfr").write_text("no recording")
    results = (
        jfr.leaks(VERSION_1, base=VERSION_1),
        jfr.explain_memory(VERSION_1),
        jfr.analyze_fleet([VERSION_1, tmp_path], group_by="host", jobs=1),
        jfr.open(VERSION_1).summary(),
        jfr.repair(VERSION_1, tmp_path / "copy"),
    )
    found = classes_within(results)
    assert {jfr.Site, jfr.Change, jfr.Part, jfr.Spread, jfr.Skipped} <= found
    assert found <= {getattr(jfr, name) for name in jfr.__all__ if name[0].isupper()}


def test_a_reports_frames_are_frames_and_can_be_written():
    [site] = pickle.loads(pickle.dumps(jfr.leaks(VERSION_1))).sites
    assert all(isinstance(frame, jfr.Frame) for frame in site.stack)
    first, last = site.stack[0], site.stack[-1]
    assert (first.is_native, first.class_name, first.method) == (True, "libc.so.6", "malloc")
    assert (last.is_native, last.class_name, last.method) == (False, "Specimen", "main")
    copy = written([jfr.Malloc(0, None, jfr.StackTrace(site.stack), 16, 8, 1.0, 8)])
    again = jfr.allocs(copy).sites[0].stack
    assert list(map(dataclasses.astuple, again)) == list(map(dataclasses.astuple, site.stack))


def test_the_typed_keywords_are_those_that_are_taken():
    assert set(jfr.QueryOptions.__annotations__) == {f.name for f in dataclasses.fields(Query)}
    with pytest.raises(recorder.OptionError) as raised:
        check(["nothing"])
    options = set(str(raised.value).partition("the options are ")[2].split(", "))
    assert set(recorder.AgentOptions.__annotations__) == options - {"file"}


def test_no_argument_of_a_view_is_untyped():
    views = jfr.leaks, jfr.allocs, jfr.peak, jfr.explain_memory, jfr.lost_blocks, jfr.analyze_fleet
    for each in (*views, jfr.Analysis.__init__, jfr.Report, jfr.QueryOptions, recorder.attach):
        assert typing.Any not in typing.get_type_hints(each).values()


def test_the_docs_examples_use_only_what_is_exported():
    code = "\n".join(b.text for page in PAGES for b in blocks(page) if b.language == "python")
    assert re.findall(r"(?:from|import) (?:jfr|recorder)\.\w+", code) == []
    used = set(re.findall(r"(?<![\w./\"'-])(jfr|recorder)\.(\w+)", code))
    exported = {(each.__name__, name) for each in (jfr, recorder) for name in each.__all__}
    assert ("jfr", "leaks") in used
    assert used - exported == set()


def test_no_type_name_is_defined_twice():
    names = Counter()
    for path in (*(ROOT / "jfr").rglob("*.py"), *(ROOT / "recorder").rglob("*.py")):
        for node in ast.parse(path.read_text()).body:
            if isinstance(node, ast.ClassDef):
                names[node.name] += 1
            elif isinstance(node, ast.Assign):
                names.update(each.id for each in node.targets if isinstance(each, ast.Name))
    types = (name for name in names if re.fullmatch(r"[A-Z]\w*[a-z]\w*", name))
    assert [name for name in types if names[name] > 1] == []


def test_a_field_that_release_1_did_not_write_has_a_default():
    """Without one, the reader would pass over that type in every older recording."""
    then = jfr.open(VERSION_1).types()
    assert [
        (old.name, field.name)
        for event in agent_events()
        if (old := then.get(declared_type(event).name))
        for field in dataclasses.fields(event)
        if old.field(field.name) is None and field.default is dataclasses.MISSING
    ] == []
