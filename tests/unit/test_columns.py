"""numpy columns, raw batches and Arrow tables."""

import gc
import os
import sys
import tracemalloc

import duckdb
import numpy as np
import pytest

import jfr
from jfr.format.times import FOREVER, NO_VALUE
from jfr.format.types import Field, Type, Unit
from jfr.read.stack_table import StackTable
from tests.support.branching import write_branching
from tests.support.recordings import (
    MAIN,
    STACK,
    event_type,
    malloc,
    random_queries,
    raw_chunk,
    written,
)


def test_columns_hold_what_was_written():
    queries = random_queries(3, 200)
    columns = jfr.open(written(queries, chunk_size=9000)).columns("com.example.Query")
    for name in ("eventThread", "stackTrace", "sql", "rows", "shard", "buffer", "cost"):
        assert columns[name].tolist() == [getattr(each, name) for each in queries]
    assert columns["startTime"].astype(np.int64).tolist() == [q.startTime.nanos for q in queries]
    assert columns["duration"].astype(np.int64).tolist() == [q.duration.nanos for q in queries]
    dtypes = [str(columns[n].dtype) for n in ("deadline", "timeout", "buffer", "cost", "cached")]
    assert dtypes == ["datetime64[ns]", "timedelta64[ns]", "uint64", "float32", "bool"]


def test_times_in_columns_are_those_of_events_on_any_clock():
    declared = event_type("t.A", Field("age", "long", annotations=(Unit.SECONDS.value,)))
    rows = [(10**15 + 7, 5), (3, FOREVER), (NO_VALUE, NO_VALUE), (FOREVER - 1, 10**17)]
    clock = {"ticks_per_second": 24_000_000, "start_ticks": 10**15}
    recording = jfr.open(raw_chunk([declared], [("t.A", row) for row in rows], **clock))
    columns = {
        name: each.astype(np.int64).tolist() for name, each in recording.columns("A").items()
    }
    times = [each.startTime and each.startTime.nanos for each in recording.events()]
    assert columns["startTime"] == [*times[:2], NO_VALUE, NO_VALUE]
    assert times[2:] == [None, None]
    assert columns["age"] == [5 * 10**9, FOREVER, NO_VALUE, FOREVER]


def test_a_field_that_one_producer_lacks_is_masked_and_null():
    other = event_type("profiler.Malloc", Field("size", "long"))
    recording = jfr.open(raw_chunk([other], [("profiler.Malloc", (0, 5))]) + written([malloc(0)]))
    columns = recording.columns("Malloc", ["size", "weight"])
    assert (columns["size"].tolist(), columns["weight"].tolist()) == ([5, 100], [None, 2.0])
    assert recording.to_arrow("Malloc")["weight"].to_pylist() == [None, 2.0]


def test_a_wrong_type_or_field_gets_advice():
    recording = jfr.open(written([malloc(0), jfr.Free(1, None, None, 2)]))
    with pytest.raises(jfr.JfrError, match=r"did you mean profiler\.Malloc\?"):
        recording.columns("malloc")
    with pytest.raises(jfr.JfrError, match="no field 'bytes'; they have startTime"):
        recording.columns("Malloc", ["bytes"])
    with pytest.raises(jfr.JfrError, match="columns are of one type"):
        recording.columns("profiler.*")


def test_batches_of_a_long_chunk_need_little_memory(tmp_path):
    declared = event_type("t.A", Field("size", "long"))
    [chunk] = jfr.open(raw_chunk([declared], [("t.A", (1 << 40, n)) for n in range(100)])).chunks()
    (tmp_path / "long.jfr").write_bytes(raw_chunk([declared], [b"".join(chunk.runs()) * 20_000]))
    [chunk] = jfr.open(tmp_path / "long.jfr").chunks()
    tracemalloc.start()
    try:
        sums = [each["t.A"]["size"].sum() for each in chunk.batches({"t.A": ["size", "absent"]})]
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert sum(sums) == 20_000 * sum(range(100))
    assert len(sums) > 50
    assert peak < chunk.region.size / 5


def test_raw_columns_lead_to_stacks_and_threads():
    [chunk] = jfr.open(written([malloc(3)])).chunks()
    [batch] = chunk.batches({"profiler.Malloc": None, "profiler.Free": None})
    columns = batch["profiler.Malloc"]
    assert chunk.stack(columns["stackTrace"][0]) == STACK
    assert chunk.thread(columns.view("eventThread")[0]) == MAIN
    assert (columns.pointer("startTime")[0], columns.pointer("weight")[0]) == (3000, 2.0)
    assert chunk.stack(0) is chunk.thread(0) is None


def test_duckdb_queries_the_arrow_table():
    table = jfr.open(written(map(malloc, range(300)), chunk_size=4000)).to_arrow("Malloc")
    query = "select eventThread, stackTrace, sum(size) from events group by all"
    assert duckdb.from_arrow(table).query("events", query).fetchall() == [
        ("main", "malloc (libc.so.6)\ncom.example.Cache.put:42", sum(range(100, 400)))
    ]


def test_several_types_share_a_table():
    queries = random_queries(5, 20)
    table = jfr.open(written([malloc(0), *queries])).to_arrow("*", ["sql", "size"]).to_pydict()
    assert table["event_type"] == ["profiler.Malloc"] + ["com.example.Query"] * 20
    assert table["sql"] == [None] + [each.sql for each in queries]
    assert table["size"] == [100] + [None] * 20


def test_structs_and_arrays_keep_their_shape():
    space = Type("t.Space", (Field("used", "int"), Field("names", "java.lang.String", array=True)))
    types = [space, event_type("t.A", Field("space", "t.Space"), Field("ids", "long", array=True))]
    recording = jfr.open(raw_chunk(types, [("t.A", (0, (5, ["a", None]), [1, -2]))]))
    assert recording.to_arrow("A", ["space", "ids"]).to_pylist() == [
        {"space": {"used": 5, "names": ["a", None]}, "ids": [1, -2]}
    ]
    assert recording.columns("A")["space"][0].used == 5


def test_without_pyarrow_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    monkeypatch.delitem(sys.modules, "jfr.read.arrow", raising=False)
    with pytest.raises(jfr.JfrError, match=r"pip install '\.\[arrow\]'"):
        jfr.open(written([malloc(0)])).to_arrow("Malloc")


def test_a_table_of_stacks_leaves_no_open_file_to_the_collector(tmp_path):
    path = write_branching(tmp_path / "out.jfr")

    def tables():
        return sum(type(each) is StackTable for each in gc.get_objects())

    gc.collect()
    gc.disable()
    try:
        before = len(os.listdir("/proc/self/fd")), tables()
        jfr.open([path]).to_arrow("Malloc")
        assert (len(os.listdir("/proc/self/fd")), tables()) == before
    finally:
        gc.enable()
