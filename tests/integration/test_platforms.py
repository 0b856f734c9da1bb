"""The agent's four released builds, on glibc 2.17, musl and aarch64."""

import re
from collections import Counter

import pytest
from elftools.elf.elffile import ELFFile

from tests.support import c_library, c_program, java_command, jfr_json, recorder, run
from tests.support.platforms import aarch64_jdk, released_agent, system
from tests.support.stacks import EAGER, NO_COLLECTIONS, OPTIONS, SHOW_HIDDEN, compare, witnessed
from tools.build.toolchain import PLATFORMS

CHAINS = 500
CALLS = 400
KNOWN_LEAKS = {
    ("malloc", "leak_each_way", "work"): 1001 * CALLS,
    ("calloc", "leak_each_way", "work"): 1003 * CALLS,
    ("realloc", "leak_each_way", "work"): 1007 * CALLS,
    ("posix_memalign", "leak_each_way", "work"): 1009 * CALLS,
    ("aligned_alloc", "leak_each_way", "work"): 1088 * CALLS,
    ("malloc", "plugin_leak", "main"): 1019,
}


def leaks_of_the_program(path):
    found = Counter()
    for site in jfr_json(path, "--leaks")["sites"]:
        names = tuple(re.split(r"[.!]", frame["name"])[-1] for frame in site["stack"][:3])
        if {"leak_each_way", "churn", "plugin_leak"} & set(names):
            found[names] += site["bytes"]
    return found


def portable(on):
    program = c_program("portable", *on.flags, compiler=on.compiler)
    return program, c_library("portable_plugin", compiler=on.compiler)


@pytest.mark.parametrize("target", PLATFORMS)
def test_a_build_needs_only_its_c_library(target):
    with released_agent(target).open("rb") as file:
        elf = ELFFile(file)
        machine = elf["e_machine"]
        needed = {tag.needed for tag in elf.get_section_by_name(".dynamic").iter_tags("DT_NEEDED")}
        section = elf.get_section_by_name(".gnu.version_r")
        versions = (
            [v.name for _, group in section.iter_versions() for v in group] if section else []
        )
        alignments = {segment["p_align"] for segment in elf.iter_segments("PT_LOAD")}

    assert machine == ("EM_AARCH64" if target.startswith("aarch64") else "EM_X86_64")
    if target.startswith("aarch64"):
        assert min(alignments) >= 65536  # The largest page size of its kernels.
    if target.endswith("musl"):
        assert (needed, versions) == ({"libc.so"}, [])
    else:
        assert all(re.match(r"(lib(c|m|dl|pthread|rt)\.so|ld-linux)", name) for name in needed)
        assert max(tuple(map(int, re.findall(r"\d+", name))) for name in versions) <= (2, 17)


@pytest.mark.parametrize("way", ["preloaded", "loaded late"])
@pytest.mark.parametrize("target", PLATFORMS)
def test_known_leaks_match_to_the_byte(target, way, tmp_path):
    agent, on = released_agent(target), system(target)
    program, plugin = portable(on)
    if way == "preloaded":
        env = {"LD_PRELOAD": agent, "JFR_RECORDER_OPTIONS": "nativemem=0,file=out.jfr"}
        run([*on.command(program, env), plugin], cwd=tmp_path)
    else:
        run([*on.command(program, {}), plugin, agent], cwd=tmp_path)
    assert leaks_of_the_program(tmp_path / "out.jfr") == KNOWN_LEAKS


def test_recorder_picks_the_musl_build(tmp_path):
    released_agent("x86_64-musl")
    recorder("run", "nativemem=0", "--", *portable(system("x86_64-musl")), cwd=tmp_path)
    assert leaks_of_the_program(tmp_path / "out.jfr") == KNOWN_LEAKS


@pytest.mark.parametrize(
    ("version", "threads"), [(17, ""), (21, "virtual"), (25, ""), (25, "virtual")]
)
def test_java_stacks_on_aarch64_equal_throwables(version, threads, tmp_path):
    agent = f"-agentpath:{released_agent('aarch64-glibc')}={OPTIONS}"
    library = c_library("witness", compiler=system("aarch64-glibc").compiler)
    flags = [agent, *NO_COLLECTIONS, *SHOW_HIDDEN, *EAGER]
    arguments = [CHAINS, *threads.split()]
    command = java_command(aarch64_jdk(version), "Chains", *arguments, flags=flags, jni=[library])
    run(command, cwd=tmp_path)

    result = compare(witnessed(tmp_path / "out.jfr"), tmp_path)
    assert result.mismatches[:5] == []
    assert (result.equal, result.truncated) == (CHAINS, 0)
    assert all(result.frame_types[kind] for kind in ("Interpreted", "JIT compiled", "Inlined"))
