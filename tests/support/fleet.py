"""Recordings of a small fleet whose leaks are known."""

from pathlib import Path

from tests.support.synthetic import KIB, Script

LEAK, POOL, CACHE = "shop.Cart.add:12", "shop.Pool.fill:7", "shop.Cache.put:3"


def service(pid: int, *, leaks: bool) -> Script:
    """Fills a pool at its start. At LEAK it then keeps 100 blocks of `pid` KiB, or none."""
    script = Script(10)
    script.settings["label"] = f"release:{2 if leaks else 1}"
    script.malloc(0.01, 50 * KIB, POOL)
    if not leaks:
        script.malloc(0.01, 10 * KIB, LEAK)
    for time in script.every(0.1):
        address = script.malloc(time, pid * KIB, LEAK)
        if not leaks:
            script.free(time + 0.01, address)
    return script


def write_fleet(folder: Path, *, steady: int, leaking: int) -> Path:
    for pid in range(1, steady + leaking + 1):
        service(pid, leaks=pid > steady).write(folder / f"{pid}.jfr", pid=pid)
    return folder
