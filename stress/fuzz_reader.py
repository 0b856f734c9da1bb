"""Fuzzes the reader under ASan and UBSan: the C decoder by libFuzzer, then whole files."""

import random
import re
import sys
import tempfile
import time
from pathlib import Path

import click

from tests.support import native_test, run
from tools import ROOT
from tools.build.decoder import INCLUDES, decoder_sources

SANITIZE = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
SLOW_SECONDS = 20


@click.command(help=__doc__)
@click.option("--seconds", default=600, show_default=True, help="In all; half for each stage.")
@click.option("--seed", default=1, show_default=True)
@click.option("--library", hidden=True, help="Run the second stage here, with this decoder.")
def main(seconds: int, seed: int, library: str | None) -> None:
    if library:
        fuzz_files(library, seconds, seed)
        return
    findings = ROOT / "build" / "fuzz-reader"
    findings.mkdir(parents=True, exist_ok=True)
    print(f"Inputs that fail are kept in {findings}", flush=True)
    print(fuzz_decoder(findings, seconds // 2, seed), flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        sanitized = Path(scratch, "libjfr-decode.so")
        sources = [*INCLUDES, *decoder_sources()]
        run(["gcc", *SANITIZE, "-O1", "-g", "-shared", "-fPIC", *sources, "-lm", "-o", sanitized])
        runtimes = [
            run(["gcc", f"-print-file-name={n}"]).stdout for n in ("libasan.so", "libstdc++.so")
        ]
        options = ["--library", sanitized, "--seconds", seconds // 2, "--seed", seed]
        environment = {
            "LD_PRELOAD": " ".join(each.strip() for each in runtimes),
            "ASAN_OPTIONS": "detect_leaks=0",
            "PYTHONMALLOC": "malloc",  # so that ASan knows where each bytes object ends
            "PYTHONPATH": ROOT,
        }
        command = [sys.executable, "-m", "stress.fuzz_reader", *options]
        print(run(command, env=environment, cwd=findings, timeout=seconds + 600).stdout, end="")


def fuzz_decoder(findings: Path, seconds: int, seed: int) -> str:
    fuzzer = native_test("fuzz_decoder", "decode/events.c", "decode/values.c", sanitizer="fuzzer")
    options = [f"-max_total_time={seconds}", f"-seed={seed}", "-max_len=1024", "-timeout=30"]
    log = run([fuzzer, *options], cwd=findings, timeout=seconds + 600).stderr
    runs = int(re.findall(r"Done (\d+) runs", log)[-1])
    return f"decoder: {runs:,} inputs in {seconds} s, no finding"


def fuzz_files(library: str, seconds: int, seed: int) -> None:
    import jfr.lib

    jfr.lib.lib = jfr.lib.ffi.dlopen(library)  # before any module takes the usual one

    from tests.support.mutation import damaged, exercise, seed_recordings

    rng, originals = random.Random(seed), seed_recordings()
    outcomes: list[bool] = []
    current = Path("damaged.jfr")
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryDirectory() as scratch:
        while time.monotonic() < deadline:
            data = damaged(rng, originals)
            current.write_bytes(data)
            began = time.process_time()
            outcomes.append(exercise(data, Path(scratch)))
            assert time.process_time() - began < SLOW_SECONDS, "this input is too slow"
    current.unlink()
    print(f"files: {len(outcomes):,} in {seconds} s, {sum(outcomes):,} readable, no finding")


if __name__ == "__main__":
    main()
