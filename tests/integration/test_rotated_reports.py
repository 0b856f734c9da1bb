"""Rotated files: the last alone gives the leak report, and several count nothing twice."""

import pytest

import jfr
from tests.support import default_jdk
from tests.support.leaks import is_at, record_paced


def record_rotated(folder, program, options):
    [last] = record_paced(default_jdk(), folder, program, "leak", jni=["natives"], options=options)
    earlier = sorted(folder.glob("*-leak.*.jfr"), key=lambda path: int(path.stem.split("-")[-1]))
    assert len(earlier) >= 2
    return [*earlier, last]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    return record_rotated(tmp_path_factory.mktemp("cache"), "FullCache", "nativemem=0,rotate=400ms")


def leak_of(sources, **options):
    return jfr.leaks(sources, include="FullCache.lambda*", min_alloc_size=65_536, **options).sites


def test_any_choice_of_files_that_ends_with_the_last_gives_the_same_leak(files):
    [whole] = leak_of(files)
    assert whole.bytes == whole.count * 65_536 >= 150 * 8 * 65_536
    for chosen in ([files[-1]], [files[0], files[-1]], files[::-1], files * 2, files[0].parent):
        [site] = leak_of(chosen)
        assert (site.estimate, site.verdict) == (whole.estimate, "growing")
        assert site.age == pytest.approx(whole.age)
        assert site.bytes_per_second == pytest.approx(whole.bytes_per_second, rel=0.15)
        assert site.timeline.live[-1] == site.bytes


def test_allocations_are_counted_in_the_file_where_they_happened(files):
    each = [jfr.allocs(path).total_bytes for path in files]
    assert jfr.allocs(files).total_bytes == sum(each)
    assert jfr.allocs([files[0], files[-1]]).total_bytes == each[0] + each[-1]


def test_the_report_says_which_time_was_not_read(files):
    assert not {"rotated", "unseen-frees"} & {note.code for note in jfr.leaks(files).notes}
    assert "rotated" in {note.code for note in jfr.leaks(files[-1]).notes}


def test_files_joined_in_the_wrong_order_give_no_older_answer(files):
    joined = files[-1].read_bytes() + files[0].read_bytes()
    assert leak_of(joined)[0].bytes == leak_of(files)[0].bytes
    assert "out-of-order" in {note.code for note in jfr.leaks(joined).notes}


def test_the_peak_counts_carried_blocks_once(files):
    peak = jfr.peak(files, min_alloc_size=65_536, max_alloc_size=65_536, include="FullCache")
    assert peak.total_bytes == leak_of(files)[0].bytes


def test_the_last_file_knows_how_a_young_block_came_to_be(tmp_path):
    last = record_rotated(tmp_path, "GrowingBuffer", "nativemem=512k,rotate=400ms")[-1]
    first, *others = jfr.leaks(last).sites
    assert is_at(first, "GrowingBuffer")
    assert (first.verdict, first.count) == ("growing", 1)
    [once] = [site for site in others if is_at(site, "GrowingBuffer", "once")]
    assert once.bytes == pytest.approx(1 << 20, abs=8192)
