"""Frames keep their right names while libraries are unloaded, replaced and deleted."""

import platform
import re
import shutil

import pytest

from tests.support import c_library, cannot_run_here, run
from tests.support.unwinder import OLD_GLIBC, unwinder_test


@pytest.fixture(scope="module", params=[(), (OLD_GLIBC,)], ids=["find_object", "old_glibc"])
def flags(request):
    return request.param


@pytest.fixture
def script(flags):
    program = unwinder_test("unwind_libraries", *flags, sanitizer="undefined")
    return lambda text, cwd=None: run([program, *text.split()], cwd=cwd).stdout.splitlines()


@pytest.fixture
def build(tmp_path):
    """Makes libNAME.so, whose static function is NAME."""

    def build(name, *flags, frame_size=200):
        built = c_library("callback", f"-DINNER={name}", f"-DFRAME_SIZE={frame_size}", *flags)
        return shutil.copy(built, tmp_path / f"lib{name}.so")

    return build


def top(line):
    frames = line.split()
    assert frames[-1] == "outermost"
    return frames[:2]


def frames_of(library, function):
    return [f"lib{library}.so:{function}", f"lib{library}.so:call_back"]


@pytest.mark.parametrize("build_id", ["sha1", "none"])
def test_another_library_takes_the_address(script, build, build_id):
    one = build("one", f"-Wl,--build-id={build_id}")
    two = build("two", f"-Wl,--build-id={build_id}", frame_size=900)
    use = "load {} refresh address walk unload "
    lines = script(use.format(one) + use.format(one) + use.format(two))
    assert lines[2] == lines[4]
    assert top(lines[3]) == frames_of("one", "one")
    assert top(lines[5]) == frames_of("two", "two")


def test_a_new_build_takes_the_address_and_the_path(script, build):
    one, two = build("one", "-Wl,--build-id"), build("two", "-Wl,--build-id", frame_size=900)
    use = f"load {one} refresh address walk unload "
    lines = script(f"{use} {use} rename {two} {one} {use}")
    assert lines[2] == lines[4]
    assert top(lines[5]) == frames_of("one", "two")


def test_a_library_that_came_unannounced_is_never_given_the_old_names(script, build):
    one, two = build("one"), build("two", frame_size=900)
    use = f"load {one} refresh walk unload "
    line = script(f"{use} {use} load {two} walk")[-1]
    assert line == "foreign" or top(line) == frames_of("two", "two")


@pytest.mark.parametrize("user", ["", "nobody"])
@pytest.mark.parametrize("fate", ["delete {one}", "rename {two} {one}"])
def test_static_functions_have_names_after_the_file_is_gone(script, build, user, fate):
    if [int(part) for part in re.findall(r"\d+", platform.release())[:2]] < [5, 13]:
        cannot_run_here("mapping a deleted file again needs Linux 5.13")
    one, two = build("one"), build("two", frame_size=900)
    fate = fate.format(one=one, two=two)
    first, again, notices = script(f"load {one} {fate} {user} refresh walk walk notices")
    assert top(first) == top(again) == frames_of("one", "one")
    assert notices == "none"


def test_exported_names_remain_when_nothing_can_be_read(script, build):
    one = build("one")
    line, notice = script(f"load {one} delete {one} nobody undumpable refresh walk notices")
    assert re.fullmatch(r"libone.so:0x[0-9a-f]+ libone.so:call_back", " ".join(top(line)))
    assert notice == "library-unreadable"


def test_a_relative_path_outlives_a_change_of_folder(script, build, tmp_path):
    build("one")
    [line] = script("load ./libone.so chdir / refresh walk", cwd=tmp_path)
    assert top(line) == frames_of("one", "one")


@pytest.mark.parametrize("style", ["gnu", "sysv"])
def test_a_stripped_function_is_not_named_after_its_neighbour(script, build, style):
    [line] = script(f"load {build('one', '-s', f'-Wl,--hash-style={style}')} refresh walk")
    assert re.fullmatch(r"libone.so:0x[0-9a-f]+ libone.so:call_back", " ".join(top(line)))


def test_code_without_eh_frame_is_crossed_by_frame_pointer(script, build):
    flags = ["-fno-asynchronous-unwind-tables", "-fno-unwind-tables", "-fno-omit-frame-pointer"]
    [line] = script(f"load {build('one', *flags)} refresh walk")
    assert top(line) == frames_of("one", "one")


def test_two_thousand_libraries_take_little_memory(script, build, tmp_path):
    one = build("one")
    paths = [shutil.copy(one, tmp_path / f"lib{index}.so") for index in range(2000)]
    loads = " ".join(f"load {path} refresh walk" for path in paths)
    *lines, in_use, released = script(f"{loads} memory release memory")
    assert [top(line) for line in lines] == [frames_of(index, "one") for index in range(2000)]
    assert int(in_use) < 4 << 20
    assert int(released) == 0


def test_threads_load_and_unload_while_others_walk(build, flags):
    paths = [build(f"n{index}", frame_size=200 + 160 * index) for index in range(4)]
    program = unwinder_test("unwind_libraries", *flags, "-Wl,--wrap=syscall", sanitizer="thread")
    assert run([program, "churn", *paths]).stderr == ""


def test_a_library_may_lie_between_the_segments_of_another(build, flags):
    """The kernel leaves such holes in the program and in the loader: 2 MiB in glibc 2.17's."""
    hole = ("-no-pie", "-Wl,--section-start=.data=0x20000000")
    program = unwinder_test("unwind_libraries", *flags, *hole, sanitizer="undefined")
    one = build("one", "-Wl,-Ttext-segment=0x10000000")
    script = f"load {one} refresh address walk unload refresh load {one} refresh walk"
    address, *lines = run([program, *script.split()]).stdout.splitlines()
    assert 0x10000000 < int(address, 16) < 0x20000000
    assert [top(line) for line in lines] == [frames_of("one", "one")] * 2
