"""An allocator that is linked into the program is noticed, and recorded under `static`."""

import platform

import pytest

import jfr
from tests.support import c_program, jfr_json, recorder, run
from tests.support.memcheck import last_line

LEAKED = 100 * 1001 + 7007


def with_jemalloc(source, *flags):
    archive = run(["cc", "-print-file-name=libjemalloc_pic.a"]).stdout.strip()
    if "/" not in archive:
        pytest.skip("jemalloc's static library is not installed")
    return c_program(source, "-Wl,-u,malloc", archive, "-lm", "-lstdc++", *flags)


PROGRAMS = {
    "jemalloc": lambda: with_jemalloc("linked_in"),
    "jemalloc-no-pie": lambda: with_jemalloc("linked_in", "-no-pie"),
    "jemalloc-stripped": lambda: with_jemalloc("linked_in", "-s"),
    "prefixed": lambda: c_program("linked_in", "-DPREFIXED"),
}


def notices(path):
    with jfr.open(path) as recording:
        return {event.code for event in recording.events("profiler.Notice")}


def leaks_of(path, *sizes):
    """The sites that leaked blocks of these sizes."""
    sites = jfr_json(path, "--leaks")["sites"]
    return [site for site in sites if site["bytes"] / site["count"] in sizes]


def record(program, path, *options, status=0):
    return recorder("run", "-q", *options, "-o", path, "--", program, input="\n", status=status)


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_is_noticed_without_the_option(name, tmp_path):
    done = record(PROGRAMS[name](), tmp_path / "out.jfr", "nativemem=0")
    assert "static-allocator" in notices(tmp_path / "out.jfr")
    assert "`static`" in done.stderr
    assert len(set(done.stdout.splitlines())) == 1


@pytest.mark.parametrize("name", PROGRAMS)
def test_its_leaks_match_to_the_byte(name, tmp_path):
    program = PROGRAMS[name]()
    record(program, tmp_path / "out.jfr", "nativemem=0", "static")
    assert not notices(tmp_path / "out.jfr")
    sites = leaks_of(tmp_path / "out.jfr", 1001, 7007, 303, 5, 49)
    assert sum(site["bytes"] for site in sites) == LEAKED
    top, caller = sites[0]["stack"][:2]
    assert (top["name"], top["library"]) == ("malloc", program.name)
    assert caller["name"] == "leak_some" or "stripped" in name


def test_its_operator_new_counts_once_and_still_throws(tmp_path):
    record(with_jemalloc("linked_in_objects"), tmp_path / "out.jfr", "nativemem=0", "static")
    sites = leaks_of(tmp_path / "out.jfr", 1001, 1280, 303)
    found = [(site["stack"][0]["name"], site["bytes"]) for site in sites]
    assert found == [("operator new", 1280), ("operator new[]", 1001)]


def test_heap_and_leak_take_the_option():
    program = [PROGRAMS["jemalloc"]()]
    once, twice = (last_line("heap", program, "--static", input="\n" * n) for n in (1, 2))
    assert twice["allocations"] - once["allocations"] == 203
    assert twice["allocated_at_exit"] - once["allocated_at_exit"] == LEAKED
    lost = last_line("leak", program, "--static", input="\n")["definitely_lost"]
    assert 0.9 * LEAKED <= lost <= LEAKED


def test_attaching_patches_busy_threads_and_stopping_restores_the_code(launch, tmp_path):
    target = launch([PROGRAMS["jemalloc"](), 3])
    original = target.wait_for("entry")
    for cycle in range(2):
        path = tmp_path / f"{cycle}.jfr"
        options = ["static", "nativemem=0", "minsize=7000", "-o", path]
        recorder("attach", "--pid", target.pid, *options, "--detach")
        assert target.ask("", "entry") != original
        recorder("stop", "--pid", target.pid)
        assert target.ask("", "entry") == original
        assert jfr_json(path, "--leaks")["total_bytes"] == 7007


def test_under_a_seccomp_filter_it_is_patched_at_the_start_and_never_later(launch, tmp_path):
    command, path = [c_program("no_ptrace"), PROGRAMS["jemalloc"]()], tmp_path / "out.jfr"
    recorder("run", "-q", "nativemem=0", "static", "-o", path, "--", *command, input="\n")
    assert sum(site["bytes"] for site in leaks_of(path, 1001, 7007)) == LEAKED

    target = launch([*command, 3])
    original = target.wait_for("entry")
    done = recorder("attach", "--pid", target.pid, "static", "-o", path, status=1)
    assert "seccomp filter, which may kill it" in " ".join(done.stderr.split())
    assert target.ask("", "entry") == original


def test_an_entry_that_cannot_be_moved_is_refused(launch, tmp_path):
    loop = (
        "1: subs x0, x0, #1; b.gt 1b" if platform.machine() == "aarch64" else "1: shr %rdi; jnz 1b"
    )
    code = f'-DUNMOVABLE="{loop}; ret"'
    target = launch([c_program("linked_in", "-DPREFIXED", code)])
    original = target.wait_for("entry")
    done = recorder("attach", "--pid", target.pid, "static", "-o", tmp_path / "out.jfr", status=1)
    assert "_rjem_free cannot be patched safely" in done.stderr
    assert target.ask("", "entry") == original


def test_the_option_says_when_it_finds_nothing(tmp_path):
    record(c_program("linked_in"), tmp_path / "out.jfr", "nativemem=0", "static")
    assert notices(tmp_path / "out.jfr") == {"no-static-allocator"}
    assert sum(site["bytes"] for site in leaks_of(tmp_path / "out.jfr", 1001, 7007)) == LEAKED
