"""What is written is what is read."""

import io
import threading
from dataclasses import dataclass, replace
from datetime import timedelta

import pytest

import jfr
from tests.support.recordings import START, as_query, malloc, random_queries, written


@pytest.mark.parametrize("seed", range(12))
def test_every_value_comes_back(seed):
    queries = random_queries(seed, 80)
    data = written(queries, chunk_size=[1, 8000, 1 << 20][seed % 3], flush_every=seed % 4 * 9)
    recording = jfr.open(data)
    records = list(recording.events())
    assert list(map(as_query, records)) == queries
    assert [(r.startTime.nanos, r.duration.nanos) for r in records] == [
        (q.startTime.nanos, q.duration.nanos) for q in queries
    ]
    assert recording.summary().complete


def test_chunks_rotate_with_starts_and_keys_of_their_own():
    same_time = [replace(malloc(index), startTime=5) for index in range(300)]
    chunks = list(jfr.open(written(same_time, chunk_size=1000)).chunks())
    assert len(chunks) > 3
    assert len({chunk.header.start_nanos for chunk in chunks}) == len(chunks)
    assert len({next(chunk.events()).raw("stackTrace") for chunk in chunks}) == len(chunks)
    assert [chunk.header.is_last for chunk in chunks] == [False] * (len(chunks) - 1) + [True]


def test_the_file_is_whole_after_a_flush_and_complete_after_closing(tmp_path):
    path = tmp_path / "out.jfr"
    with jfr.Writer(path) as writer:
        writer.write(malloc(0))
        writer.flush()
        recording = jfr.open(path)
        assert (recording.counts(), recording.summary().complete) == ({"profiler.Malloc": 1}, False)
        writer.write(jfr.Free(7, None, None, 0x1000))  # a type that the metadata lacks so far
    assert recording.counts() == {"profiler.Malloc": 1, "profiler.Free": 1}
    assert recording.summary().complete


def test_a_recording_without_events_can_be_read():
    assert jfr.open(written([])).summary().events == {}


def test_missing_and_endless_times_come_back():
    query = replace(random_queries(0, 1)[0], deadline=None, timeout=timedelta.max)
    [record] = jfr.open(written([query])).events()
    assert (record.deadline, record.timeout) == (None, timedelta.max)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("rows", 2**63),
        ("rows", 1.5),
        ("rows", None),
        ("shard", 2**31),
        ("buffer", 2**64),
        ("sql", 5),
        ("cost", 1e300),
        ("cached", "no"),
        ("duration", START),
        ("startTime", None),
        ("eventThread", "main"),
        ("stackTrace", jfr.StackTrace((jfr.Frame("A", "b", descriptor="void"),))),
    ],
)
def test_a_wrong_value_is_refused_by_name_and_costs_no_other_event(field, value):
    good = random_queries(0, 1)[0]
    file = io.BytesIO()
    with jfr.Writer(file, start=START) as writer:
        with pytest.raises(jfr.JfrError, match=rf"^com\.example\.Query\.{field} cannot hold .*$"):
            writer.write(replace(good, **{field: value}))
        writer.write(good)
    assert list(map(as_query, jfr.open(file.getvalue()).events())) == [good]


def test_misuse_gets_a_clear_error(tmp_path):
    @jfr.event("profiler.Malloc")
    @dataclass
    class Rival:
        startTime: jfr.Ticks

    with pytest.raises(jfr.JfrError, match=r"cannot write .*No such file"):
        jfr.Writer(tmp_path / "missing" / "out.jfr")
    with jfr.Writer(tmp_path / "out.jfr") as writer:
        writer.write(malloc(0))
        with pytest.raises(jfr.JfrError, match="dict is no event type"):
            writer.write({})
        with pytest.raises(jfr.JfrError, match="two different types"):
            writer.write(Rival(0))
    with pytest.raises(jfr.JfrError, match="closed"):
        writer.write(malloc(1))


def test_a_flush_that_failed_can_be_repeated():
    class Flaky(io.BytesIO):
        full = False

        def write(self, data):
            if self.full:
                super().write(data[:5])
                raise OSError(28, "No space left on device")
            return super().write(data)

    file = Flaky()
    with jfr.Writer(file) as writer:
        writer.flush()
        writer.write(malloc(0))
        file.full = True
        with pytest.raises(jfr.JfrError, match="No space left"):
            writer.flush()
        file.full = False
    [event] = jfr.open(file.getvalue()).events()
    assert event.eventThread.javaName == "main"


def test_threads_may_share_a_writer(tmp_path):
    with jfr.Writer(tmp_path / "out.jfr", chunk_size=20_000) as writer:

        def write_from(first):
            for index in range(first, first + 1000):
                writer.write(malloc(index))

        threads = [threading.Thread(target=write_from, args=(n * 1000,)) for n in range(4)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()
    sizes = jfr.open(tmp_path / "out.jfr").columns("Malloc")["size"]
    assert sorted(sizes) == list(range(100, 4100))
