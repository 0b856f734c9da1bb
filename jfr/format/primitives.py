"""construct schemas for JFR's integers, strings and size-prefixed events."""

from __future__ import annotations

import io
import operator
import struct
from collections.abc import Callable
from typing import IO, Any

import construct as cs

from jfr.format.text import PooledString, StringEncoding, decode_chars, decode_utf8

_LOW_64_BITS = (1 << 64) - 1
_ONE_BYTE = [bytes([value]) for value in range(256)]


def encode_varint(value: int) -> bytes:
    """Seven bits a byte, lowest first, but eight in the ninth: not construct's VarInt."""
    if 0 <= value <= 0x7F:
        return _ONE_BYTE[value]
    value &= _LOW_64_BITS
    encoded = bytearray()
    while value > 0x7F and len(encoded) < 8:
        encoded.append(value & 0x7F | 0x80)
        value >>= 7
    encoded.append(value)
    return bytes(encoded)


class VarInteger(cs.Construct):  # type: ignore[misc]
    """A compressed integer. Either reading of its top bit can be built."""

    def __init__(self, bits: int, *, signed: bool) -> None:
        super().__init__()
        self.bits = bits
        self.signed = signed

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> int:
        value = 0
        for shift in range(0, 63, 7):
            byte: int = cs.stream_read(stream, 1, path)[0]
            value |= (byte if shift == 56 else byte & 0x7F) << shift
            if byte < 0x80:
                break
        value &= (1 << self.bits) - 1
        return value - (1 << self.bits) if self.signed and value >> (self.bits - 1) else value

    def _build(self, value: int, stream: IO[bytes], context: Any, path: str) -> int:
        value = operator.index(value)
        if not -(1 << (self.bits - 1)) <= value < 1 << self.bits:
            raise cs.IntegerError(f"{value} does not fit in {self.bits} bits", path=path)
        stream.write(encode_varint(value & ((1 << self.bits) - 1)))
        return value


UNSIGNED = VarInteger(64, signed=False)
LONG = VarInteger(64, signed=True)
INT = VarInteger(32, signed=True)
SHORT = VarInteger(16, signed=True)
CHAR = VarInteger(16, signed=False)

_BYTES = cs.Prefixed(UNSIGNED, cs.GreedyBytes)
_CHARS = cs.PrefixedArray(UNSIGNED, CHAR)


class _String(cs.Construct):  # type: ignore[misc]
    def _parse(self, stream: IO[bytes], context: Any, path: str) -> str | PooledString | None:
        match cs.stream_read(stream, 1, path)[0]:
            case StringEncoding.NULL:
                return None
            case StringEncoding.EMPTY:
                return ""
            case StringEncoding.POOLED:
                return PooledString(LONG.parse_stream(stream))
            case StringEncoding.UTF8:
                return decode_utf8(_BYTES.parse_stream(stream))
            case StringEncoding.CHARS:
                return decode_chars(_CHARS.parse_stream(stream))
            case StringEncoding.LATIN1:
                return str(_BYTES.parse_stream(stream), "latin-1")
            case other:
                raise cs.StringError(f"unknown string encoding {other}", path=path)

    def _build(self, value: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        if isinstance(value, PooledString):
            stream.write(bytes([StringEncoding.POOLED]) + encode_varint(value.key))
        elif value is None or isinstance(value, str):
            stream.write(encode_string(value))
        else:
            raise cs.StringError(f"{value!r} is no string", path=path)
        return value


def encode_string(text: str | None) -> bytes:
    if text is None:
        return bytes([StringEncoding.NULL])
    if not isinstance(text, str):
        raise TypeError("it takes a string")
    return encode_text(text) if text else bytes([StringEncoding.EMPTY])


def encode_text(text: str) -> bytes:
    try:
        encoded = text.encode()
    except UnicodeEncodeError:  # a lone surrogate, which only a char array can hold
        units = text.encode("utf-16-be", "surrogatepass")
        chars = struct.unpack(f">{len(units) // 2}H", units)
        return bytes([StringEncoding.CHARS, *_CHARS.build(chars)])
    return bytes([StringEncoding.UTF8]) + encode_varint(len(encoded)) + encoded


STRING = _String()

#: What encodes a raw value of each type of number. It is trusted to fit.
NUMBERS: dict[str, Callable[[Any], bytes]] = {
    "long": encode_varint,
    "int": lambda value: encode_varint(value & 0xFFFF_FFFF),
    "short": lambda value: encode_varint(value & 0xFFFF),
    "char": encode_varint,
    "byte": lambda value: _ONE_BYTE[value & 0xFF],
    "boolean": _ONE_BYTE.__getitem__,
    "float": struct.Struct(">f").pack,
    "double": struct.Struct(">d").pack,
}


def with_size(body: bytes) -> bytes:
    """Put an event's size, which counts its own bytes too, before its body."""
    width = 1
    while len(size := encode_varint(len(body) + width)) > width:
        width += 1
    return size + body


class Sized(cs.Subconstruct):  # type: ignore[misc]
    """An event: its size, and then what the inner schema describes."""

    def _parse(self, stream: IO[bytes], context: Any, path: str) -> Any:
        start = stream.tell()
        end = UNSIGNED.parse_stream(stream) + start
        return self.subcon.parse(cs.stream_read(stream, end - stream.tell(), path))

    def _build(self, value: Any, stream: IO[bytes], context: Any, path: str) -> Any:
        body = io.BytesIO()
        self.subcon._build(value, body, context, path)
        stream.write(with_size(body.getvalue()))
        return value
