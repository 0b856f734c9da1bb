"""The agent's readers of cgroups, of glibc's layouts and old totals, and its set of ranges."""

import pytest

from tests.support import native_test, run

GIB = 1 << 30
V1_UNLIMITED = 9223372036854771712


@pytest.fixture(scope="module")
def probe():
    sources = [
        f"agent/process/{name}.c" for name in ("cgroup", "lines", "counters", "glibc_totals")
    ]
    base = ["agent/base/*.c"]
    return native_test("process_probe", *sources, *base, sanitizer="undefined")


def test_glibcs_layouts_are_worked_out_and_unknown_ones_are_not_believed():
    sources = ["agent/libc/arenas.c", "agent/libc/chunks.c", "agent/process/glibc_bins.c"]
    run([native_test("glibc_layouts", *sources, "agent/base/*.c", sanitizer=None)])


def test_the_set_of_ranges_agrees_with_a_plain_array():
    run([native_test("ranges_model", "agent/mappings/ranges.c", "agent/base/*.c")])


@pytest.mark.parametrize(
    ("membership", "root", "kind", "files", "limit"),
    [
        ("0::/", "/", "cgroup2 cgroup2 rw", {"memory.max": GIB}, GIB),
        ("0::/", "/", "cgroup2 cgroup2 rw", {"memory.max": "max"}, 0),
        (
            "0::/pod/app",
            "/",
            "cgroup2 cgroup2 rw",
            {"pod/app/memory.max": 3 * GIB, "pod/memory.max": 2 * GIB, "../memory.max": 1},
            2 * GIB,
        ),
        (
            "4:cpu,memory:/docker/a\n0::/",
            "/docker/a",
            "cgroup cgroup rw,cpu,memory",
            {"memory.limit_in_bytes": GIB},
            GIB,
        ),
        ("4:memory:/", "/", "cgroup x rw,memory", {"memory.limit_in_bytes": V1_UNLIMITED}, 0),
        (
            "4:memory:/pod/app",
            "/pod/app",
            "cgroup x rw,memory",
            {
                "memory.limit_in_bytes": V1_UNLIMITED,
                "memory.stat": f"rss 1\nhierarchical_memory_limit {GIB}\ntotal_rss 2",
            },
            GIB,
        ),
        ("0::/", "/", "cgroup2 cgroup2 rw", {"memory.max": "max", "memory.high": GIB}, GIB),
        ("0::/a", "/", "cgroup2 x rw", {"a/memory.high": 2 * GIB, "memory.max": GIB}, GIB),
        ("4:memory:/ab", "/a", "cgroup x rw,memory", {"memory.limit_in_bytes": GIB}, 0),
        ("4:memory:/", "/", "cgroup x rw,cpu", {"memory.limit_in_bytes": GIB}, 0),
        ("", "/", "cgroup2 cgroup2 rw", {"memory.max": GIB}, 0),
    ],
)
def test_the_limit_is_the_lowest_above_the_process(
    probe, tmp_path, membership, root, kind, files, limit
):
    mount = tmp_path / "sys fs"
    for name, value in files.items():
        (mount / name).parent.mkdir(parents=True, exist_ok=True)
        (mount / name).write_text(f"{value}\n")
    escaped = str(mount).replace(" ", r"\040")
    overlay = f"1 0 0:1 / / rw - overlay overlay lowerdir={'x' * 10_000}"
    (tmp_path / "cgroup").write_text(f"{membership}\n")
    (tmp_path / "mounts").write_text(f"{overlay}\n2 1 0:2 {root} {escaped} rw shared:4 - {kind}\n")
    assert int(run([probe, "limit", tmp_path / "cgroup", tmp_path / "mounts"]).stdout) == limit


@pytest.mark.parametrize(("small", "large"), [(1000, 0), (1000, 3), (72_000, 5)])
def test_totals_from_the_32_bit_mallinfo_do_not_wrap(probe, small, large):
    in_use, retained = map(int, run([probe, "totals", small, large]).stdout.split())
    half = small // 2 * (120 << 10)
    assert in_use == pytest.approx(half + large * GIB, abs=2 << 20)
    assert retained == pytest.approx(half, abs=2 << 20)
