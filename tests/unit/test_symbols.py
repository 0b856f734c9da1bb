"""Native frames get their lines from debug information of their own build, and of no other."""

import os
import random
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from jfr.report.symbols import symbol_notes
from jfr.stacks.native_names import readable_name
from jfr.symbols import cache, locate, symbolizer
from jfr.symbols.symbolizer import DebugInfo
from tests.support import c_library, c_program, require_program, run
from tests.support.symbols import INLINED_CALL, as_recorded, build_id, return_addresses


@pytest.fixture(autouse=True)
def cache_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("JFR_SYMBOL_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


@pytest.fixture
def binary(tmp_path):
    (tmp_path / "app").mkdir()
    return shutil.copy(c_library("inlined_leak", "-Wl,--build-id"), tmp_path / "app/libleak.so")


def resolved(frame, library, *debug_dirs):
    stack = DebugInfo(debug_dirs).symbolizer([library])(frame)
    return [(each.name, each.file, each.line) for each in stack]


def forget_files():
    symbolizer._locator.cache_clear()


@pytest.fixture(autouse=True)
def fresh_locator():
    forget_files()


def split(binary, debug_file, *options):
    debug_file.parent.mkdir(parents=True, exist_ok=True)
    objcopy = require_program("objcopy")
    run([objcopy, "--only-keep-debug", *options, binary, debug_file])
    run([objcopy, "--strip-all", f"--add-gnu-debuglink={debug_file}", binary])


@pytest.mark.parametrize(
    "flags", [("-pie", "-fPIE"), ("-no-pie",), ("-gdwarf-4",), ("-gz",), ("-O2", "-fno-plt")]
)
def test_a_call_gets_its_line_and_inlined_frames(flags):
    frame, library = as_recorded(c_program("inlined_leak", "-Wl,--build-id", *flags))
    assert resolved(frame, library) == INLINED_CALL
    stack = DebugInfo().symbolizer([library])(frame)
    assert [each.inlined for each in stack] == [True, True, False]
    assert {(each.library, each.offset) for each in stack} == {(frame.library, frame.offset)}


@pytest.mark.parametrize("folder", ["app", "app/.debug"])
def test_debug_link(binary, tmp_path, folder):
    frame, library = as_recorded(binary)
    split(binary, tmp_path / folder / "lines.dbg", "--compress-debug-sections")
    assert resolved(frame, library) == INLINED_CALL


def test_build_id_folder_serves_a_deleted_library(binary, tmp_path, monkeypatch):
    frame, library = as_recorded(binary)
    split(binary, tmp_path / f"debug/.build-id/{frame.build_id[:2]}/{frame.build_id[2:]}.debug")
    binary.unlink()
    monkeypatch.setattr(locate, "SYSTEM_DEBUG_DIR", tmp_path / "debug")
    assert resolved(frame, library) == INLINED_CALL


def test_debug_dir_is_searched_whatever_files_are_called(binary, tmp_path):
    frame, library = as_recorded(binary)
    split(binary, tmp_path / "symbols/release 7/anything")
    (tmp_path / "symbols/README").write_text("not ELF")
    os.mkfifo(tmp_path / "symbols/pipe")
    assert resolved(frame, library) == [("fill", None, None)]
    assert resolved(frame, library, tmp_path / "symbols") == INLINED_CALL


def test_another_build_is_never_used(binary, tmp_path):
    frame, library = as_recorded(binary)
    other = c_library("inlined_leak", "-Wl,--build-id=0x0123456789abcdef")
    by_id = tmp_path / f"debug/.build-id/{frame.build_id[:2]}/{frame.build_id[2:]}.debug"
    by_id.parent.mkdir(parents=True)
    for place in (binary, by_id, tmp_path / "debug/libleak.so"):
        shutil.copy(other, place)
    assert resolved(frame, library, tmp_path / "debug") == [("fill", None, None)]
    (note,) = symbol_notes([frame], [library], DebugInfo())
    assert f"{binary} is not the build that was recorded" in note.message
    assert frame.build_id in note.message


@pytest.mark.parametrize("claimed", [None, "", "*", "../../x", "a\0b"])
def test_a_frame_without_a_sound_build_id_stays_as_it_is(binary, claimed):
    frame, library = as_recorded(binary)
    frame, library = replace(frame, build_id=claimed), replace(library, build_id=claimed)
    assert resolved(frame, library) == [("fill", None, None)]


@pytest.mark.parametrize("offset", [0, 1, 1 << 31, 1 << 40, -5])
def test_an_address_outside_the_code_stays_as_it_is(binary, offset):
    frame, library = as_recorded(binary)
    assert resolved(replace(frame, offset=offset), library) == [("fill", None, None)]


def test_damaged_files_never_raise(binary):
    frame, library = as_recorded(binary)
    sound, seeded = binary.read_bytes(), random.Random(1)
    outcomes = set()
    for _ in range(60):
        start = seeded.randrange(len(sound))
        binary.write_bytes(sound[:start] + seeded.randbytes(64) + sound[start + 64 :])
        forget_files()
        outcomes.add(len(resolved(frame, library)))
    assert {1, 3} <= outcomes


def test_the_cache_answers_without_the_file_and_survives_damage(binary, cache_folder, monkeypatch):
    monkeypatch.setattr(symbolizer, "_SMALLEST_CACHED_FILE", 0)
    frame, library = as_recorded(binary)
    assert resolved(frame, library) == INLINED_CALL
    (saved,) = cache_folder.iterdir()
    saved.write_bytes(saved.read_bytes()[:100])
    assert resolved(frame, library) == INLINED_CALL
    binary.unlink()
    assert resolved(frame, library) == INLINED_CALL


def test_the_cache_drops_its_oldest_tables(binary, cache_folder, monkeypatch):
    monkeypatch.setattr(symbolizer, "_SMALLEST_CACHED_FILE", 0)
    monkeypatch.setattr(cache, "MOST_BYTES", 50_000)
    cache_folder.mkdir()
    for age, name in enumerate(["newer", "older"], 1):
        (cache_folder / f"{name}.symcache").write_bytes(bytes(30_000))
        os.utime(cache_folder / f"{name}.symcache", (1000 - age, 1000 - age))
    resolved(*as_recorded(binary))
    assert {path.name[:5] for path in cache_folder.iterdir()} == {"newer", build_id(binary)[:5]}


def test_workers_that_start_together_index_a_file_once(binary, monkeypatch):
    monkeypatch.setattr(symbolizer, "_SMALLEST_CACHED_FILE", 0)
    monkeypatch.setattr(symbolizer, "_SMALLEST_SLOW_FILE", 0)
    indexed = []
    debug_info = DebugInfo(announce=indexed.append)
    with ThreadPoolExecutor(4) as workers:
        tables = list(workers.map(debug_info.line_table, [build_id(binary)] * 4, [binary] * 4))
    assert all(tables)
    assert indexed == [binary]


def test_an_unwritable_cache_does_no_harm(binary, cache_folder, monkeypatch):
    monkeypatch.setattr(symbolizer, "_SMALLEST_CACHED_FILE", 0)
    cache_folder.write_text("a file, not a folder")
    assert resolved(*as_recorded(binary)) == INLINED_CALL


def test_lines_equal_addr2lines_on_optimized_template_code(tmp_path):
    source = tmp_path / "words.cpp"
    source.write_text(
        "#include <map>\n#include <string>\n#include <vector>\n"
        "void index(std::map<std::string, std::vector<int>> &words, const char *word, int at) {\n"
        "    words[word].push_back(at);\n}\n"
    )
    binary = c_library(source, "-O2", "-gdwarf-4", "-Wl,--build-id")
    table = DebugInfo().line_table(build_id(binary), binary)
    addresses = [address - 1 for address in return_addresses(binary)]
    listing = run([require_program("addr2line"), "-aie", binary, *map(hex, addresses)]).stdout
    expected = [
        [(os.path.basename(file), int(line)) for file, line in re.findall(r"(/.*):(\d+)", answer)]
        for answer in re.split(r"(?m)^0x.*\n", listing)[1:]
    ]
    found = [[(os.path.basename(p.file), p.line) for p in table.lookup(at)] for at in addresses]
    assert found == expected
    assert max(map(len, found)) > 5


@pytest.mark.parametrize(
    ("symbol", "name"),
    [
        ("deflateInit2_", "deflateInit2_"),
        ("_Znot_mangled", "_Znot_mangled"),
        ("_ZNK5store5Cache4sizeEv", "store::Cache::size"),
        ("_ZN5store4fillEi.constprop.0.cold", "store::fill"),
        ("_ZN12_GLOBAL__N_14growEPFviE", "(anonymous namespace)::grow"),
        ("_Z4makeIjEPKcT_", "make<unsigned int>"),
        ("_Znwm", "operator new"),
        ("_ZN1AclIiEEvT_", "A::operator()<int>"),
        ("_ZN5alloc7raw_vec11finish_grow17h0123456789abcdefE", "alloc::raw_vec::finish_grow"),
        ("_ZN26_$LT$A$u20$as$u20$b..C$GT$4drop17h0123456789abcdefE", "<A as b::C>::drop"),
    ],
)
def test_names_lose_parameters_and_return_types(symbol, name):
    assert readable_name(symbol) == name
