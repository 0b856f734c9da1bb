"""The reader of heap dumps, on a real one that is whole, cut or damaged."""

import random

import pytest

from recorder.errors import RecorderError
from recorder.inspection.java.dumping import plan_dump, take_dump
from recorder.inspection.java.fields import JavaFields
from recorder.inspection.java.heap import JavaHeap
from recorder.inspection.java.holders import heap_holders
from recorder.inspection.java.paths import RootPaths
from recorder.target.process import Process
from tests.support import Target, default_jdk
from tests.support.attaching import attached_command, ready


@pytest.fixture(scope="module")
def dump(tmp_path_factory):
    with Target(attached_command(default_jdk())) as jvm:
        process = Process.find(ready(jvm).pid)
        plan = plan_dump(process, 256 << 20, str(tmp_path_factory.mktemp("dump")))
        with take_dump(process, plan)[0] as file:
            content = file.read()
    assert len(content) < plan.most_bytes
    return content


def read(content, tmp_path):
    (tmp_path / "dump").write_bytes(content)
    steps = []
    with open(tmp_path / "dump", "rb") as file:
        heap = JavaHeap(file, [(1 << 46, 1 << 47)], lambda done, whole: steps.append(done / whole))
        paths = RootPaths(heap)
        fields = JavaFields(heap, paths)
        assert all(fields.path(each).owner is not None for each in range(len(heap.addresses.nodes)))
        return heap, list(heap_holders(heap, paths, 100 * heap.live_bytes)), steps


def test_a_whole_dump_is_read_with_progress(dump, tmp_path):
    heap, holders, steps = read(dump, tmp_path)
    assert sum(each.bytes for each in holders) == pytest.approx(heap.live_bytes, abs=100)
    assert steps == sorted(steps) and steps[-1] > 2 / 3


@pytest.mark.parametrize("kept", [0, 10, 31, 1000, -100_000, -9, -1])
def test_a_cut_dump_is_refused(dump, kept, tmp_path):
    with pytest.raises(RecorderError, match="the heap dump is cut short"):
        read(dump[:kept], tmp_path)


def test_damage_gets_a_clear_error_or_does_no_harm(dump, tmp_path):
    rng, refused = random.Random(19), 0
    for _ in range(16):
        content = bytearray(dump)
        for _ in range(rng.choice([1, 5, 50])):
            at = rng.randrange(len(content))
            content[at : at + 4] = rng.choice([rng.randbytes(4), b"\xff" * 4, bytes(4)])
        try:
            read(content, tmp_path)
        except RecorderError as error:
            assert str(error).startswith("the heap dump")
            refused += 1
    assert refused > 0
