"""Made-up reports with known figures, for the tests of the output formats."""

import random

import numpy as np

from jfr.model.estimate import Estimate
from jfr.model.frames import NamedFrame
from jfr.model.processes import RecordedProcess
from jfr.model.report import Note, Report
from jfr.model.sites import Cause, Diagnosis, Site, SizeClass, Timeline

STEPS = 10
KIB = 1024
PROCESS = RecordedProcess(
    host="web-1", pid=4242, start=1.7e9, interval=0, labels=(("release", "7"),)
)

MALLOC = NamedFrame("malloc", "native", "libc.so.6")
MAIN = NamedFrame("shop.App.main", "java", line=12)

HOSTILE_NAMES = (
    '</script><img src=x onerror="window.hacked=1">',
    "]]></title></style><script>window.hacked=1</script>&amp;",
    "=1+1;=2+2\n@SUM(A1)\r\n",
    "\x1b[2J\x1b]0;title\x07\x00\x9b\u202e\uffff",
    "lone \ud800 surrogate",
    '$script ${data} "quoted" \\ a--b',
    "__proto__",
)


def site(stack, size, steps, verdict="growing", *, freed=0, **fields):
    """Keeps one block of `size` bytes from each of `steps`, and frees `freed` more at once."""
    counted = np.bincount(np.array(steps, dtype=int), minlength=STEPS) * float(size)
    kept, allocated = (
        Estimate(size * count, count, count, size * count)
        for count in (len(steps), len(steps) + freed)
    )
    rate = kept.bytes / STEPS if verdict == "growing" else 0.0
    defaults = {
        "allocated": allocated,
        "live": kept,
        "histogram": (SizeClass(1 << size.bit_length() - 1, kept.count, kept.bytes),),
        "timeline": Timeline(counted.cumsum(), counted, counted),
        "threads": (("main", kept.bytes),),
        "age": 1.0,
        "diagnosis": Diagnosis(verdict, f"It looks {verdict}.", rate),
    }
    return Site(tuple(stack), kept, **defaults | fields)


def report(sites, **fields):
    sites = tuple(sorted(sites, key=lambda each: -each.bytes))
    defaults = {
        "view": "leaks",
        "total": Estimate.sum(each.estimate for each in (*sites, *fields.get("unlisted", ()))),
        "times": tuple(float(step + 1) for step in range(STEPS)),
        "processes": (PROCESS,),
    }
    return Report(sites=sites, **defaults | fields)


def shop_report(**fields):
    """In use: 600 KiB from zlib, 300 KiB in a cache and 100 KiB of handles. 50 KiB were freed."""
    zlib = [
        MALLOC,
        NamedFrame("deflateInit2_", "native", "libz.so.1", "/src/deflate.c", 301),
        NamedFrame("java.util.zip.Deflater.<init>", "java", line=207),
        NamedFrame("shop.Export.compress", "java", line=41),
        MAIN,
    ]
    cache = [
        MALLOC,
        NamedFrame("cache_fill", "native", "libshop.so"),
        NamedFrame("shop.Cache.warm", "java", line=9),
        MAIN,
    ]
    handles = [
        MALLOC,
        NamedFrame("open_handle", "native", "libshop.so"),
        NamedFrame("shop.Db.open", "java", line=77),
        MAIN,
    ]
    scratch = [MALLOC, NamedFrame("scratch", "native", "libshop.so"), MAIN]
    sites = [
        site(zlib, 60 * KIB, range(STEPS), freed=2, cause=Cause("zlib stream", "Call end().")),
        site(cache, 300 * KIB, [0], "steady"),
        site(handles, KIB, [8, 9] * 50, "recent"),
    ]
    return report(sites, released=(site(scratch, 10 * KIB, [], freed=5),), **fields)


def hostile_report():
    """Every hostile name in every place that text from a recording can reach. 1,000 B a site."""
    sites = [
        site(
            [NamedFrame(name, "native", name, name, 1), NamedFrame(name, "java")],
            1000,
            [0],
            threads=((name, 1000),),
            details=(name,),
        )
        for name in HOSTILE_NAMES
    ]
    name = "".join(HOSTILE_NAMES)
    process = RecordedProcess(host=name, pid=1, command=name, labels=((name, name),))
    return report(sites, processes=(process,), notes=(Note("hostile", name),))


def wide_report(count):
    """`count` distinct stacks of 24 frames that branch as a service's do."""
    seeded = random.Random(1)
    frames = [NamedFrame(f"app.Class{n // 8}.method{n}", "java", line=n + 1) for n in range(4000)]
    sites = []
    for index in range(count):
        callers = [frames[level * 60 + index % (1 + level * level // 10)] for level in range(20)]
        callees = [frames[1200 + index // 250], frames[3000 + index % 250], frames[3999], MALLOC]
        size = 16 << seeded.randrange(12)
        sites.append(site(reversed(callers + callees), size, seeded.sample(range(STEPS), 2)))
    return report(sites)
