"""The agent's tables and buffers, under ASan, UBSan and TSan."""

import io
import random

import pytest

from jfr.format.primitives import UNSIGNED
from tests.support import native_test, run

BASE = ["agent/base/*.c"]
each_sanitizer = pytest.mark.parametrize("sanitizer", ["address", "thread"])


@each_sanitizer
def test_no_sample_or_free_is_lost_between_threads_and_cuts(sanitizer):
    sources = [f"agent/resources/{name}.c" for name in ("live", "late_frees", "samples", "filter")]
    program = native_test(
        "sample_store", *sources, "agent/constants/*.c", *BASE, sanitizer=sanitizer
    )
    assert int(run([program]).stdout.removeprefix("ok ")) > 100_000


@each_sanitizer
def test_constants_are_interned_once_and_swept_when_unused(sanitizer):
    program = native_test("constant_table", "agent/constants/*.c", *BASE, sanitizer=sanitizer)
    assert run([program]).stdout == "ok\n"


def test_a_suspended_thread_holds_up_no_other_and_costs_no_free():
    sources = [f"agent/resources/{name}.c" for name in ("live", "late_frees", "samples", "filter")]
    program = native_test("stuck_shard", *sources, "agent/constants/*.c", *BASE)
    assert run([program]).stdout == "ok\n"


def test_a_cache_is_emptied_even_if_the_program_locked_it():
    assert run([native_test("locked_memory", *BASE)]).stdout == "ok\n"


def test_a_read_under_way_spares_the_files_of_a_program_that_closed_every_descriptor():
    assert run([native_test("closed_descriptors", "agent/base/file.c")]).stdout == "ok\n"


def test_memory_may_vanish_during_a_read_also_under_seccomp():
    assert run([native_test("vanishing_memory", *BASE)]).stdout == "ok\n"


def encode(kind, values):
    program = native_test("encode_lines", "agent/output/buffer.c", *BASE)
    lines = run([program], input="".join(f"{kind} {value}\n" for value in values)).stdout
    return [bytes.fromhex(line) for line in lines.splitlines()]


def varint(encoded):
    """The number at the start, and the rest."""
    stream = io.BytesIO(encoded)
    return UNSIGNED.parse_stream(stream), stream.read()


def test_numbers_of_every_width():
    numbers = [(1 << bits) - less for bits in range(64) for less in (0, 1)] + [(1 << 64) - 1]
    assert [varint(each) for each in encode("v", numbers)] == [(each, b"") for each in numbers]


def test_an_events_size_counts_itself_at_every_boundary():
    sizes = [0, *range(122, 130), *range(16378, 16386), 65533, 65534, 65535]
    for size, event in zip(sizes, encode("e", sizes), strict=True):
        assert varint(event) == (len(event), bytes([5, *(at % 256 for at in range(size))]))


def test_any_bytes_become_valid_text_and_valid_text_stays():
    seeded = random.Random(1)
    valid = ["plain", "Größe", "漢字", "\U0001f600", "\U0010ffff"]
    from_jvm = [b"\xed\xa0\xbd\xed\xb8\x80", b"a\xc0\x80b"]
    pieces = b"a\x80\xbf\xc0\xc2\xe0\xed\xa0\xb0\xf0\xf4\x90\xff"
    junk = [bytes(seeded.choices(pieces, k=seeded.randint(1, 8))) for _ in range(2000)]
    inputs = [text.encode() for text in valid] + from_jvm + junk
    texts = []
    for encoded in encode("t", [each.hex() for each in inputs]):
        size, text = varint(encoded[1:])
        assert (encoded[0], size) == (3, len(text))
        texts.append(text.decode())
    assert texts[: len(valid) + 2] == [*valid, "\U0001f600", "a\0b"]
