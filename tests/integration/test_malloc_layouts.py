"""`--memory` on a C program, in each of the ways that libc lays its memory out."""

import pytest

import jfr
from tests.support import c_program, jfr_json, recorder, run
from tests.support.skips import cannot_run_here
from tools.unstable import IS_UNDER_TEST

MIB = 1 << 20
NO_GUARDS_STATUS = 77
HUGE_PAGE_HEAPS = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=2"}
GROWING = ("malloc_in_use", "malloc_retained", "thread_stacks", "mappings", "unexplained")


def snapshot(folder, ways, *flags, **options):
    """The parts in MiB when the program ends, and the codes of the notices."""
    path = folder / "out.jfr"
    command = [c_program("takes_memory", *flags), *ways.split()]
    done = recorder("run", "-q", "-o", path, "--", *command, status=None, **options)
    if done.returncode == NO_GUARDS_STATUS:
        cannot_run_here("guards by madvise need Linux 6.13")
    assert done.returncode == 0, done.stderr
    parts = jfr_json(path, "--memory")["parts"]
    with jfr.open(path) as recording:
        codes = {event.code for event in recording.events("profiler.Notice")}
    return {name: parts[name] / MIB for name in GROWING}, codes


def about(**sizes):
    return pytest.approx(dict.fromkeys(GROWING, 0) | sizes, abs=4)


@pytest.mark.parametrize(
    ("ways", "sizes"),
    [
        ("large_blocks", about(malloc_in_use=40)),
        ("thread holes", about(malloc_in_use=40, malloc_retained=40)),
        ("thread trimmed_holes", about(malloc_in_use=41, malloc_retained=2)),
        ("guarded_threads", about(thread_stacks=40)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_part_has_its_size(ways, sizes, tmp_path):
    assert snapshot(tmp_path, ways) == (sizes, set())


def test_a_program_whose_own_stubs_stand_for_malloc_and_free(tmp_path):
    flags = ("-fno-pic", "-no-pie")
    assert snapshot(tmp_path, "small_blocks", *flags) == (about(malloc_in_use=40), set())
    assert recorder("leak", "--", c_program("takes_memory", *flags)).stderr == ""


def test_threads_that_were_never_joined_keep_their_stacks(tmp_path):
    sizes, _ = snapshot(tmp_path, "unjoined_threads", "-DWITH_STORAGE")
    assert sizes == about(thread_stacks=42)


def test_glibc_is_not_asked_to_count_a_great_many_free_chunks(tmp_path):
    sizes, codes = snapshot(tmp_path, "thread many_holes")
    assert codes == {"fragmented-heap"}
    assert sizes == about(malloc_in_use=41, malloc_retained=41)


@pytest.mark.parametrize("ways", ["thread small_blocks", "small_blocks", "small_blocks mapping"])
def test_heaps_that_are_sized_for_huge_pages(ways, tmp_path):
    with open("/proc/sys/vm/nr_hugepages") as pool:
        if int(pool.read()):
            cannot_run_here("this machine has huge pages to give, and those are not in RSS")
    sizes = about(malloc_in_use=40, mappings=40 * ("mapping" in ways))
    assert snapshot(tmp_path, ways, env=HUGE_PAGE_HEAPS) == (sizes, set())


def test_a_process_that_may_not_read_its_own_pagemap(tmp_path):
    ways = "undumpable large_blocks mapping thread holes guarded_threads"
    sizes, codes = snapshot(tmp_path, ways)
    assert "parts-by-mapping" in codes
    assert sizes == about(malloc_in_use=80, malloc_retained=40, mappings=40, thread_stacks=40)


def test_a_heap_of_an_unknown_layout_is_unexplained_and_the_reports_say_why(tmp_path):
    sizes, codes = snapshot(tmp_path, "thread unknown_heap")
    assert (sizes, codes) == (about(unexplained=40), {"unknown-malloc-layout"})
    report = jfr_json(tmp_path / "out.jfr", "--memory")
    assert report["malloc_handed_out"] is None
    assert any("lays out its arenas" in note for note in report["notes"])
    scan = recorder("leak", "--", c_program("takes_memory"), "thread", "unknown_heap")
    assert "lost blocks may look reachable" in " ".join(scan.stderr.split())


def test_mimallocs_memory_is_known_but_not_split(tmp_path):
    library = {"LD_PRELOAD": "libmimalloc.so.3" if IS_UNDER_TEST else "libmimalloc.so.2"}
    if run([c_program("takes_memory")], env=library).stderr:
        pytest.skip("mimalloc is not installed")
    small_pages = {"MIMALLOC_ALLOW_THP": "0"}
    sizes, codes = snapshot(tmp_path, "small_blocks mapping", env=library | small_pages)
    assert codes == {"malloc-not-split"}
    assert sizes == about(malloc_in_use=42, mappings=40)
    assert not any("unexplained" in n for n in jfr_json(tmp_path / "out.jfr", "--memory")["notes"])
