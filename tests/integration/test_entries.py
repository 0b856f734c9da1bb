"""With `entries`, calls that pass no GOT slot are seen: by copied pointers, or in a library."""

import platform
import shutil

import pytest

import jfr
from tests.support import c_library, c_program, jfr_json, run
from tests.support.scenarios import ALLOCATORS, allocator, run_scenario, scenario_environment

EVERY_CALL = "nativemem=0,entries"
POINTER_SIZES = (5001, 5003, 5056, 5007, 500009)
COPIED_TEXT = len("allocated through the GOT, and freed through a pointer") + 1
LOOP = "1: subs x0, x0, #1; b.gt 1b" if platform.machine() == "aarch64" else "1: shr %rdi; jnz 1b"


def messages(outcome, code):
    return [each["message"] for each in outcome.status["notices"] if each["code"] == code]


def top_frame(outcome, size):
    [site] = [site for site in jfr.leaks(outcome.file).sites if site.bytes == size]
    return site.stack[0].name, site.stack[0].library


def test_without_it_copied_pointers_are_not_seen(tmp_path):
    outcome = run_scenario(tmp_path, "copied_pointers")
    assert outcome.lines == ["untouched"] * 2
    assert [outcome.fates(size) for size in POINTER_SIZES] == [[]] * 5
    assert outcome.fates(COPIED_TEXT) == [False]


@pytest.mark.parametrize("name", ["glibc", *ALLOCATORS])
def test_copied_pointers_count_once_and_the_code_is_restored(name, tmp_path):
    env = {} if name == "glibc" else {"LD_PRELOAD": allocator(name)}
    outcome = run_scenario(tmp_path, "copied_pointers", options=EVERY_CALL, env=env)
    assert outcome.lines == ["patched"] * 2
    assert [outcome.fates(size) for size in POINTER_SIZES] == [[False, True]] * 5
    assert outcome.fates(COPIED_TEXT) == [True]
    assert outcome.blocks(5001)[0].frames[:2] == ["malloc", "use_pointers"]
    assert outcome.notices <= {"malloc-not-split"}


def test_libcs_malloc_is_patched_also_where_another_is_preloaded(tmp_path):
    env = {"LD_PRELOAD": allocator("jemalloc")}
    outcome = run_scenario(tmp_path, "copied_pointers", "libc.so.6", options=EVERY_CALL, env=env)
    assert [outcome.fates(size) for size in POINTER_SIZES] == [[False, True]] * 5
    assert top_frame(outcome, 5001) == ("malloc", "libc.so.6")


def run_host(folder, *steps, options=EVERY_CALL):
    return run_scenario(folder, "bundled_host", *steps, options=options)


def copies_of(library, folder, *names):
    return [shutil.copy(library, folder / name) for name in names]


def test_a_bundled_allocator_is_found_by_its_symbols(tmp_path):
    outcome = run_host(tmp_path, "load", c_library("bundled"), "start", "leak", 7001, "stop")
    assert (outcome.fates(7001), outcome.fates(7002)) == ([False], [True])
    assert top_frame(outcome, 7001) == ("calloc", "libbundled.so")
    assert outcome.notices == set()


def test_its_growth_is_counted_as_mallocs(tmp_path):
    leaked = 64 << 20
    steps = ["load", c_library("bundled"), "start", "leak", leaked, "stop"]
    parts = jfr_json(run_host(tmp_path, *steps).file, "--memory")["parts"]
    assert parts["malloc_in_use"] == pytest.approx(leaked, rel=0.1)
    assert parts["unexplained"] + parts["mappings"] < leaked / 10


def test_it_may_be_loaded_late_unloaded_and_replaced(tmp_path):
    first, second = copies_of(c_library("bundled"), tmp_path, "libfirst.so", "libsecond.so")
    steps = ["start"]
    for size, library in ((7001, first), (8001, first), (9001, second)):
        steps += ["load", library, "leak", size, "unload"]
    outcome = run_host(tmp_path, *steps, "stop")
    assert top_frame(outcome, 9001) == ("calloc", "libsecond.so")
    assert [len(outcome.blocks(size)) for size in (3001, 7001, 8001, 9001)] == [3, 1, 1, 1]
    assert "profiler.Mapping" not in jfr_json(outcome.file)["events"]


def test_without_the_option_a_notice_names_each_library_that_has_one(tmp_path):
    first, second = copies_of(c_library("bundled"), tmp_path, "libfirst.so", "libsecond.so")
    steps = ["load", first, "start", "await", "libfirst", "load", second, "await", "libsecond"]
    outcome = run_host(tmp_path, *steps, "leak", 7001, "stop", options="nativemem=0")
    told = messages(outcome, "bundled-allocator")
    assert [message.split()[-1] for message in told] == ["libfirst.so.", "libsecond.so."]
    assert "`entries`" in told[0]
    assert outcome.blocks(7001) == []


def test_an_entry_that_cannot_be_moved_is_named_and_its_library_left_alone(tmp_path):
    library = c_library("bundled", f'-DUNMOVABLE="{LOOP}; ret"')
    outcome = run_host(tmp_path, "load", library, "start", "leak", 7001, "stop")
    [message] = messages(outcome, "entries-refused")
    assert "libbundled.so (shop_free cannot be patched safely" in message
    assert outcome.blocks(7001) == []


def test_a_policy_against_writable_code_is_respected(tmp_path):
    env = scenario_environment(tmp_path / "out.jfr", EVERY_CALL)
    done = run([c_program("no_new_code"), c_program("copied_pointers")], env=env, status=1)
    assert "libc.so.6 was not patched: the system's policy forbids" in done.stderr
