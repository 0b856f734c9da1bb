"""Each allocation counts exactly once, whichever allocator and function made it."""

import numpy as np
import pytest

import jfr
from tests.support import c_library, c_program, jfr_json
from tests.support.scenarios import ALLOCATORS, allocator, run_scenario, run_workload, within_noise

each_allocator = pytest.mark.parametrize("name", ["glibc", "layered", *ALLOCATORS])
CXX = "-std=c++17"


def preload(name):
    if name == "glibc":
        return {}
    return {"LD_PRELOAD": c_library("layered_allocator") if name == "layered" else allocator(name)}


def assert_each_call_is_recorded_once(outcome):
    assert len(outcome.lines) >= 24
    for line in outcome.lines:
        function, size = line.rsplit(" ", 1)
        assert outcome.fates(int(size)) == [False, True], line
        for block in outcome.blocks(int(size)):
            # libc's strdup is seen where it calls malloc.
            names = [frame.lstrip("_") for frame in block.frames[: 1 + function.startswith("str")]]
            assert function in names, (line, block.frames)
    assert not any(block.replaced for block in outcome.blocks())
    is_mimalloc = "mimalloc" in outcome.status["allocator"]
    assert outcome.notices == ({"malloc-not-split"} if is_mimalloc else set())


@each_allocator
def test_every_function_is_recorded_once(name, tmp_path):
    outcome = run_scenario(tmp_path, c_program("every_function", CXX), env=preload(name))
    assert_each_call_is_recorded_once(outcome)
    assert ("mallocx" in " ".join(outcome.lines)) == (name == "jemalloc")
    assert {"glibc": "libc.so"}.get(name, name) in outcome.status["allocator"]


@each_allocator
def test_with_patched_entries_too(name, tmp_path):
    program = c_program("every_function", CXX)
    outcome = run_scenario(tmp_path, program, options="nativemem=0,entries", env=preload(name))
    assert_each_call_is_recorded_once(outcome)


@pytest.mark.parametrize("name", ["mimalloc", "tcmalloc"])
@pytest.mark.parametrize("way", ["preloaded", "patched"])
def test_an_allocators_own_functions(name, way, tmp_path):
    env, options = (
        (preload(name), "nativemem=0") if way == "preloaded" else ({}, "nativemem,entries")
    )
    outcome = run_scenario(tmp_path, "own_interface", allocator(name), options=options, env=env)
    assert len(outcome.lines) >= 20
    for function, size in map(str.split, outcome.lines):
        assert outcome.fates(int(size)) == [False, True], function
        # An entry has several names, and cannot tell by which it was called.
        assert way == "patched" or outcome.blocks(int(size))[0].frames[0] == function
    assert all(outcome.fates(8))


@pytest.mark.parametrize("name", ["glibc", "jemalloc"])
def test_a_program_that_takes_mallocs_address_through_its_plt(name, tmp_path):
    program = c_program("every_function", CXX, "-no-pie", "-fno-pie")
    outcome = run_scenario(tmp_path, program, env=preload(name))
    assert_each_call_is_recorded_once(outcome)
    assert outcome.status["allocator"].startswith("lib")


@each_allocator
@pytest.mark.parametrize("entries", ["", ",entries"])
def test_an_inner_call_gets_no_second_chance_to_be_sampled(name, entries, tmp_path):
    count, size, interval = 40_000, 200, 4096
    options = f"nativemem={interval},rate=0{entries}"
    outcome = run_scenario(tmp_path, "many_small", count, size, options=options, env=preload(name))
    for each in (size, size + 1, size + 2):
        assert within_noise(outcome.leaked(each), count * each, interval)


@each_allocator
def test_each_form_of_new_is_sampled_fairly_and_under_its_own_name(name, tmp_path):
    count, size, interval = 40_000, 200, 4096
    program, options = c_program("sampled_objects", CXX), f"nativemem={interval},rate=0"
    outcome = run_scenario(tmp_path, program, count, size, options=options, env=preload(name))
    for each, form in enumerate(["new", "new[]", "new[]", "new"], start=size):
        assert within_noise(outcome.allocated(each), count * each, interval)
        assert within_noise(outcome.leaked(each), count // 2 * each, interval)
        assert {block.frames[0] for block in outcome.blocks(each)} == {f"operator {form}"}
    assert {block.size for block in outcome.blocks()} == set(range(size, size + 4))
    assert not any(block.replaced for block in outcome.blocks())


def test_new_is_sampled_fairly_when_it_leads_to_the_programs_own(tmp_path):
    count, size, interval = 40_000, 200, 4096
    program = c_program("sampled_objects", CXX, "-DOWN_NEW")
    options = f"nativemem={interval},rate=0"
    outcome = run_scenario(tmp_path, program, count, size, options=options)
    for each in (size + 1024, size + 1, size + 2, size + 3):
        assert within_noise(outcome.allocated(each), count * each, interval)
    assert outcome.blocks(size + 1025) == []


def test_what_a_programs_hook_maps_for_jemalloc_counts_only_as_blocks(tmp_path):
    own = 13 * 4096
    program = c_program("extent_hooks", allocator("jemalloc"))
    outcome = run_scenario(tmp_path, program, own, options="nativemem=512k,rate=0")
    assert within_noise(outcome.leaked(1000), 100_000_000, 512 << 10)
    assert list(jfr.open(outcome.file).columns("profiler.Mapping")["size"]) == [own]


def test_libcs_own_calls_and_functions_found_by_dlsym(tmp_path):
    outcome = run_scenario(tmp_path, "libc_callers")
    kept = " ".join(" ".join(block.frames) for block in outcome.blocks() if not block.freed)
    assert "getdelim" in kept
    assert [block.freed for block in outcome.blocks(30011)] == [False]
    assert any(block.size > 32000 and "main" in block.frames[2:] for block in outcome.blocks())
    assert (outcome.fates(5003), outcome.fates(5005), outcome.fates(5007)) == ([False], [True], [])


def test_each_outcome_of_realloc(tmp_path):
    outcome = run_scenario(tmp_path, "reallocs")
    assert [(block.size, block.freed) for block in sorted(outcome.blocks(), key=size_of)] == [
        (505, False),
        (1001, True),  # to size 0
        (1003, False),  # failed
        (1005, True),  # in place
        (1007, True),  # moved
        (3000007, False),
        (9 << 20, True),
        (10 << 20, False),
    ]


def size_of(block):
    return block.size


@pytest.mark.parametrize("interval", ["0", "512k"])
def test_a_block_from_before_is_no_leak_of_its_whole_size(interval, tmp_path):
    outcome = run_scenario(tmp_path, "reallocs", options=f"nativemem={interval},rate=0")
    inherited = jfr.open(outcome.file).columns("profiler.Inherited")["size"]
    assert len(inherited) == 2
    assert all(0 <= size - (8 << 20) <= 4096 for size in inherited)


@pytest.mark.parametrize("name", ["glibc", "jemalloc"])
def test_errno_is_as_without_the_agent(name, tmp_path):
    plain = run_scenario(tmp_path, "keeps_errno", env=preload(name))
    recorded = run_scenario(tmp_path, "keeps_errno", "recorded", env=preload(name))
    assert recorded.lines == plain.lines
    assert recorded.fates(200000) == [True]


def test_64_threads_that_trade_addresses_lose_no_event_across_chunks(tmp_path):
    threads, rounds = 64, 8000
    # One arena and no thread cache: a freed address goes straight to another thread.
    tunables = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"}
    options = "nativemem=0,chunksize=1m"
    outcome = run_scenario(tmp_path, "handoff", threads, rounds, options=options, env=tunables)

    summary = jfr_json(outcome.file)
    assert summary["chunks"] > 3
    assert summary["dropped"] == 0
    recording = jfr.open(outcome.file)
    sizes = recording.columns("profiler.Malloc")["size"]
    assert np.count_nonzero(sizes == 77) == threads * rounds
    assert np.count_nonzero(sizes == 333) == threads * rounds // 4
    live = summary["events"]["profiler.Malloc"] - summary["events"]["profiler.Free"]
    assert live == outcome.status["live_samples"]
    leaks = [site for site in jfr.leaks(recording).sites if site.stack[1].name == "trade"]
    assert [site.bytes for site in leaks] == [79 * threads * rounds // 100]
    assert recording.columns("profiler.Statistics")["unseenFrees"][-1] == 0


def test_stamps_rise_for_each_address(tmp_path):
    tunables = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"}
    outcome = run_scenario(
        tmp_path, "handoff", 8, 2000, options="nativemem,flush=5ms", env=tunables
    )
    assert outcome.fates(77) == [True] * 16000


@pytest.mark.parametrize("name", ["glibc", "jemalloc"])
@pytest.mark.parametrize("options", ["nativemem=0", "nativemem=0,entries"])
def test_destructors_handlers_exceptions_and_forks(name, options, tmp_path):
    outcome = run_scenario(tmp_path, "odd_places", options=options, env=preload(name))
    assert {size: outcome.fates(size) for size in range(2001, 2019, 2)} == {
        size: [False] for size in range(2001, 2019, 2)
    }
    assert outcome.blocks(2999) == []
    assert jfr_json(outcome.file)["complete"]
    assert [path.name for path in tmp_path.iterdir()] == ["out.jfr"]


@pytest.mark.parametrize("ending", ["return", "_exit", "pthread_exit", "closes"])
def test_the_file_is_finished_however_the_program_ends(ending, tmp_path):
    outcome = run_scenario(tmp_path, "endings", ending, tmp_path / "its-own")
    assert outcome.fates(3001) == [False]
    assert jfr_json(outcome.file)["complete"]


def test_a_free_that_no_hook_sees_is_counted_and_is_no_leak(tmp_path):
    outcome = run_workload(tmp_path, "nativemem=0", "escape 777")
    assert [block.replaced for block in outcome.blocks(777)] == [True, False]
    assert jfr.open(outcome.file).columns("profiler.Statistics")["unseenFrees"][-1] == 1
    assert all(site.bytes != 777 for site in jfr.leaks(outcome.file).sites)
