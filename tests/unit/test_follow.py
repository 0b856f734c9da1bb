"""A file that is still being written."""

import itertools
import threading

import pytest

import jfr
from jfr.read.storage import FileStorage
from tests.support.recordings import STACK, malloc, quietly


def new_events(follower):
    events = [event for chunk in follower.poll() for event in chunk.events("Malloc")]
    assert all(jfr.stack_of(event.stackTrace) == STACK for event in events)
    return [event.size - 100 for event in events]


def test_each_event_comes_once_through_flushes_chunks_and_rotated_files(tmp_path):
    path = tmp_path / "out.jfr"
    with jfr.Follower(path) as follower:
        assert new_events(follower) == []
        with jfr.Writer(path) as writer:
            assert new_events(follower) == []
            writer.write(malloc(0))
            writer.flush()
            assert new_events(follower) == [0]
            assert new_events(follower) == []
            writer.write(malloc(1))
            writer.write(jfr.Free(0, None, None, 1))
            writer.rotate()
            writer.write(malloc(2))
            writer.flush()
            assert new_events(follower) == [1, 2]
            assert not follower.finished
            writer.write(malloc(3))
        path.rename(tmp_path / "out.1.jfr")
        with jfr.Writer(path) as writer:
            writer.write(malloc(4))
        assert new_events(follower) == [3, 4]
        assert follower.finished


def test_a_poll_reads_only_what_is_new(tmp_path, monkeypatch):
    path = tmp_path / "out.jfr"
    with jfr.Writer(path) as writer, path.open("rb") as file, jfr.Follower(file.fileno()) as tail:
        for index in range(500):
            writer.write(malloc(index))
            writer.flush()
        assert len(new_events(tail)) == 500
        writer.write(malloc(500))
        writer.flush()
        asked, read = [], FileStorage.read
        monkeypatch.setattr(FileStorage, "read", lambda s, at, n: asked.append(n) or read(s, at, n))
        assert new_events(tail) == [500]
    assert sum(asked) < 1000


@pytest.mark.parametrize("after_reads", range(16))
def test_a_flush_between_any_two_reads_leaves_no_gap(after_reads, tmp_path, monkeypatch):
    with jfr.Writer(tmp_path / "out.jfr") as writer:
        writer.write(malloc(0))
        writer.flush()
        recording, reads, read = jfr.open(tmp_path / "out.jfr"), itertools.count(), FileStorage.read

        def read_after_a_flush(storage, offset, size):
            if next(reads) == after_reads:
                for index in (1, 2):
                    writer.write(malloc(index))
                    writer.rotate()
            return read(storage, offset, size)

        monkeypatch.setattr(FileStorage, "read", read_after_a_flush)
        assert [event.size - 100 for event in recording.events()] in ([0], [0, 1, 2])


def test_reading_while_another_thread_writes(tmp_path):
    path, count, followed = tmp_path / "out.jfr", 1500, []
    writer = jfr.Writer(path, chunk_size=6000)
    writer.flush()

    def write():
        with writer:
            for index in range(count):
                writer.write(malloc(index))
                writer.flush()

    thread = threading.Thread(target=write)
    thread.start()
    with jfr.Follower(path) as follower:
        while not follower.finished:
            followed += new_events(follower)
            recording = quietly(path)
            so_far = [event.size - 100 for event in recording.events()]
            assert so_far == list(range(len(so_far)))
    thread.join()
    assert followed == list(range(count))
