"""`recorder heap` and `recorder leak` give the known answers, and memcheck's."""

import json
import os

import pytest

import jfr
from tests.support import c_library, c_program, recorder, require_program, run
from tests.support.memcheck import CLASSES, heap_and_leak, last_line, memcheck
from tests.support.skips import cannot_run_here
from tools import ROOT
from tools.unstable import IS_UNDER_TEST

# Each thread's table of thread-local storage has one more entry, for the agent.
TABLE_ENTRY = 16
NO_GUARDS_STATUS = 77

# Bytes that are definitely, indirectly and possibly lost, and still reachable.
KNOWN = {
    "nothing": (0, 0, 0, 0),
    "lists": (33, 9 * 33, 0, 5 * 51),
    "cycle": (41, 2 * 41, 0, 0),
    "interior": (71, 0, 3 * 61, 0),
    "length_header": (0, 0, 0, 89),
    "resizing": (5, 0, 0, 91 + 101),
    "stale": (121 + 131, 0, 0, 111),
    "before_free_chunk": (5048, 0, 0, 0),
    "mapped": (1000001 + 151, 0, 0, 141),
    "thread_local_storage": (0, 0, 0, 161 + 171),
    "exit_from_frame": (191, 0, 0, 181),
    "exit_handler": (0, 0, 0, 0),
}


def scenario(name, *arguments):
    return [c_program("lost_blocks"), name, *arguments]


def classes(figures):
    return tuple(figures[name] for name in CLASSES)


def lost_sizes(path):
    with jfr.open(path) as recording:
        blocks = recording.events("profiler.Reachability")
        return [block.size for block in blocks if block.kind == "definitely_lost"]


def differences(command, *options):
    """Our figures less memcheck's, where they differ; and our figures."""
    ours, theirs = heap_and_leak(command), memcheck(command, *options)
    return {name: ours[name] - theirs[name] for name in ours if ours[name] != theirs[name]}, ours


@pytest.mark.parametrize("name", KNOWN)
def test_known_answers(name):
    different, ours = differences(scenario(name))
    assert classes(ours) == KNOWN[name]
    assert different == {}


def test_a_loaded_library_with_thread_local_storage():
    different, ours = differences(scenario("library", c_library("keeps_blocks")))
    assert classes(ours)[:3] == (0, 0, 0)
    if not IS_UNDER_TEST:  # There memcheck sees another loader, whose records differ in size.
        assert different == {}


def test_threads_that_have_ended():
    different, ours = differences(scenario("ended_threads"))
    assert classes(ours) == (4 * (211 + 221), 4 * 211, 0, 0)
    assert different == {"allocated_total": 4 * TABLE_ENTRY}


def test_threads_that_still_run_hold_blocks_in_stacks_registers_and_storage():
    different, ours = differences(scenario("running_threads"))
    assert ours["definitely_lost"] == 251
    assert ours["still_reachable"] == 231 + 241 + 261
    names = ("allocated_total", "allocated_at_exit", "possibly_lost")
    assert different == dict.fromkeys(names, 2 * TABLE_ENTRY)


def test_the_kept_stacks_of_ended_threads_hide_nothing():
    ours = last_line("leak", scenario("running_and_ended_threads"))
    assert classes(ours)[:2] == (251 + 4 * (211 + 221), 4 * 211)


@pytest.mark.parametrize(
    ("name", "lost", "reachable"),
    [
        ("guarded_running_threads", (3 * 251, 0), 3 * (231 + 241)),
        ("guarded_ended_threads", (4 * (211 + 221), 4 * 211), 0),
        ("guard_in_block", (0, 0), 4 * os.sysconf("SC_PAGESIZE") + 351),
    ],
)
def test_guards_that_are_set_by_madvise(name, lost, reachable):
    if run(scenario(name), status=None).returncode == NO_GUARDS_STATUS:
        cannot_run_here("guards by madvise need Linux 6.13")
    ours = last_line("leak", scenario(name))
    assert (classes(ours)[:2], ours["still_reachable"]) == (lost, reachable)


@pytest.mark.parametrize("name", ["stale", "before_free_chunk", "ended_threads"])
def test_heaps_that_are_sized_for_huge_pages_give_the_same_answers(name):
    done = recorder(
        "leak", "-j", "--", *scenario(name), env={"GLIBC_TUNABLES": "glibc.malloc.hugetlb=2"}
    )
    assert "may look reachable" not in done.stderr
    ours = json.loads(done.stdout.splitlines()[-1])
    assert classes(ours) == classes(last_line("leak", scenario(name)))


def test_a_thread_in_the_middle_of_a_realloc_loses_nothing():
    for _ in range(5):
        assert classes(last_line("leak", scenario("busy_threads")))[:2] == (0, 0)


def test_half_a_million_blocks_in_two_long_lists():
    assert classes(last_line("leak", scenario("many"))) == (19, 199_999 * 19, 0, 300_000 * 17)


def test_exit_without_cleanup_flushes_nothing():
    command = scenario("quick_exit_call")
    assert differences(command, "--run-libc-freeres=no")[0] == {}
    assert "never flushed" not in recorder("leak", "--", *command).stdout


def test_threads_that_cannot_be_stopped_are_reported():
    done = recorder("leak", "-j", "--", *scenario("without_ptrace"))
    assert "could not be stopped for the scan (its seccomp filter" in " ".join(done.stderr.split())
    assert json.loads(done.stdout.splitlines()[-1])["still_reachable"] >= 231 + 241


def test_lost_blocks_have_their_stack():
    site = last_line("leak", scenario("lists"))["sites"][0]
    assert [frame["name"] for frame in site["stack"][:4]] == [
        "malloc",
        "make_list",
        "lists",
        "main",
    ]


def test_a_child_scans_its_own_blocks(tmp_path):
    options = ["nativemem=0", "exitscan", "--children", "-o", tmp_path / "out.jfr"]
    recorder("run", *options, "--", *scenario("forking"))
    assert sorted(lost_sizes(path) for path in tmp_path.glob("*.jfr")) == [[331], [341]]


@pytest.mark.parametrize("allocator", ["libjemalloc.so.2", "libtcmalloc_minimal.so.4"])
def test_other_allocators(allocator):
    if run(["true"], env={"LD_PRELOAD": allocator}).stderr:
        pytest.skip(f"{allocator} is not installed")
    ours = last_line("leak", scenario("lists"), env={"LD_PRELOAD": allocator})
    assert ours["still_reachable"] >= 5 * 51
    assert 0 < ours["definitely_lost"] + ours["indirectly_lost"] <= 10 * 33


def test_cpp():
    different, ours = differences([c_program("lost_objects")])
    assert ours["definitely_lost_blocks"] == 2
    assert ours["indirectly_lost_blocks"] == 5
    assert (ours["possibly_lost_blocks"], ours["still_reachable_blocks"]) == (0, 2)
    if not IS_UNDER_TEST:  # There memcheck sees another libstdc++, whose pool differs in size.
        assert different == {"allocated_total": TABLE_ENTRY}


def test_rust(tmp_path):
    source = ROOT / "tests" / "targets" / "rust" / "lost_values.rs"
    run([require_program("rustc"), "-O", source, "-o", tmp_path / "program"])
    different, ours = differences([tmp_path / "program"])
    assert (ours["definitely_lost_blocks"], ours["indirectly_lost_blocks"]) == (2, 4)
    assert different == {"allocated_total": TABLE_ENTRY}


@pytest.mark.parametrize(
    "command",
    [
        ["grep", "-E", "-c", "(12|34)+.*[5-7]$", "numbers"],
        ["sort", "--parallel=1", "-S", "1M", "-n", "numbers"],
        ["sqlite3", ":memory:", "create table t(a)", ".import numbers t", "select max(a) from t"],
    ],
    ids=lambda command: command[0],
)
def test_real_programs(command, tmp_path, monkeypatch):
    (tmp_path / "numbers").write_text("".join(f"{n * 7919 % 10007}\n" for n in range(5000)))
    monkeypatch.chdir(tmp_path)
    different, ours = differences([require_program(command[0]), *command[1:]])
    assert ours["allocations"] > 5
    assert different == {}
