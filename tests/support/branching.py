"""A recording in which a leak, a cache and some scratch space are each reached by many routes."""

import dataclasses
from pathlib import Path

from tests.support.synthetic import KIB, Script, stack

ROUTES, DEPTH = 256, 8
LEAK, CACHE, SCRATCH = "com.shop.Export.csv", "com.shop.Cache.fill", "com.shop.Parser.read"


def write_branching(path: Path, pid: int = 100) -> Path:
    script = Script(20)
    for route, time in enumerate(script.every(20 / ROUTES)):
        sides = ["Right" if route >> bit & 1 else "Left" for bit in range(DEPTH)]
        callers = [f"com.shop.{side}.step{bit}:7" for bit, side in enumerate(sides)]
        leak, cache, scratch = (
            dataclasses.replace(
                stack(f"{place}:10", *callers, "com.web.Server.serve:3"), truncated=route % 9 == 0
            )
            for place in (LEAK, CACHE, SCRATCH)
        )
        script.malloc(time, 64 * KIB + route, leak, thread=f"worker-{route % 3}")
        script.malloc(time / 100, 16 * KIB, cache)
        script.free(time + 0.001, script.malloc(time, 8 * KIB, scratch))
    return script.write(path, chunks=2, pid=pid)
