"""Libraries are patched however they were linked, and whenever they come and go."""

import shutil

import pytest

from tests.support import c_library
from tests.support.scenarios import allocator, run_scenario

LINKINGS = {
    "no-relro": ["-Wl,-z,norelro,-z,lazy"],
    "partial-relro": ["-Wl,-z,relro,-z,lazy"],
    "full-relro": ["-Wl,-z,relro,-z,now"],
    "no-plt": ["-fno-plt", "-Wl,-z,relro,-z,now"],
}


def copies(library, folder, count):
    return [shutil.copy(library, folder / f"lib{number}.so") for number in range(count)]


@pytest.mark.parametrize("linking", LINKINGS)
def test_slots_and_page_protections_end_as_they_began(linking, tmp_path):
    library = c_library("plugin", *LINKINGS[linking])
    outcome = run_scenario(tmp_path, "plugin_host", "protections", library)
    assert [block.frames[:2] for block in outcome.blocks(6005)] == [["malloc", "plugin_allocate"]]
    assert (outcome.fates(6007), outcome.fates(6009)) == ([True], [])


@pytest.mark.parametrize("linking", ["partial-relro", "no-plt"])
def test_a_library_that_is_closed_and_loaded_again_is_seen_from_its_constructor(linking, tmp_path):
    library = c_library("plugin", *LINKINGS[linking])
    outcome = run_scenario(tmp_path, "plugin_host", "closing", library)
    assert [block.frames[1] for block in outcome.blocks(6001)] == ["set_up"]
    assert [outcome.fates(size) for size in (6001, 6003, 6005)] == [[False], [True], [False]]


@pytest.mark.parametrize("name", ["glibc", "jemalloc-profiling"])
def test_libraries_come_and_go_while_recordings_start_and_stop(name, tmp_path):
    env = {}
    if name != "glibc":
        env = {"LD_PRELOAD": allocator("jemalloc"), "MALLOC_CONF": "prof:true,lg_prof_sample:10"}
    libraries = copies(c_library("plugin", *LINKINGS["full-relro"]), tmp_path, 3)
    outcome = run_scenario(tmp_path, "plugin_host", "storm", *libraries, env=env)
    blocks = outcome.blocks(6005)
    assert len(blocks) >= 25
    assert {(block.freed, block.frames[1]) for block in blocks} == {(True, "plugin_allocate")}
    assert outcome.notices == set()


def test_2000_libraries_add_little_memory(tmp_path):
    libraries = copies(c_library("plugin", *LINKINGS["full-relro"]), tmp_path, 2000)
    outcome = run_scenario(tmp_path, "plugin_host", "crowd", *libraries)
    assert [block.frames[1] for block in outcome.blocks(6005)] == ["plugin_allocate"]
    assert int(outcome.lines[0]) < 16 << 20
