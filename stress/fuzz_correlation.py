"""Fuzzes the ordering and correlation of allocation events, under ASan and UBSan."""

import re
import tempfile

import click

from tests.support import native_test, run


def fuzz(*options: str, timeout: float | None = None) -> int:
    """How many inputs were tried. A finding raises, with the sanitizer's report."""
    sources = ("decode/correlate*.c", "decode/values.c", "decode/list.c")
    fuzzer = native_test("fuzz_correlate", *sources, sanitizer="fuzzer")
    with tempfile.TemporaryDirectory() as folder:
        log = run([fuzzer, "-max_len=512", *options], cwd=folder, timeout=timeout).stderr
    return int(re.findall(r"Done (\d+) runs", log)[-1])


@click.command(help=__doc__)
@click.option("--seconds", default=60, show_default=True)
@click.option("--seed", default=1, show_default=True)
def main(seconds: int, seed: int) -> None:
    inputs = fuzz(f"-max_total_time={seconds}", f"-seed={seed}")
    print(f"{inputs:,} inputs in {seconds} s, no finding")


if __name__ == "__main__":
    main()
