"""Writes a small Java class file, for machines that have a Java runtime and no compiler."""

import struct
from collections.abc import Sequence

_VERSION = 49  # The last that needs no stack map frames.
_PUBLIC, _STATIC, _SUPER = 0x1, 0x8, 0x20
_UTF8, _CLASS, _STRING, _FIELD, _METHOD, _NAME_AND_TYPE = 1, 7, 8, 9, 10, 12
_MOST_STACK = _MOST_LOCALS = 4


def _u2(*values: int) -> bytes:
    return struct.pack(f">{len(values)}H", *values)


class ClassFile:
    """A public class with static methods only. The constant methods return a pool index."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._pool: dict[bytes, int] = {}
        self._methods: list[bytes] = []

    def type(self, name: str) -> int:
        return self._constant(_CLASS, _u2(self._utf8(name)))

    def string(self, text: str) -> int:
        return self._constant(_STRING, _u2(self._utf8(text)))

    def field(self, owner: str, name: str, descriptor: str) -> int:
        return self._member(_FIELD, owner, name, descriptor)

    def method(self, owner: str, name: str, descriptor: str) -> int:
        return self._member(_METHOD, owner, name, descriptor)

    def add_method(self, name: str, descriptor: str, lines: Sequence[tuple[int, bytes]]) -> None:
        """`lines` holds each source line's number and its bytecode."""
        code, line_table = b"", _u2(len(lines))
        for number, bytecode in lines:
            line_table += _u2(len(code), number)
            code += bytecode
        body = _u2(_MOST_STACK, _MOST_LOCALS) + struct.pack(">I", len(code)) + code
        body += _u2(0, 1) + self._attribute("LineNumberTable", line_table)
        head = _u2(_PUBLIC | _STATIC, self._utf8(name), self._utf8(descriptor), 1)
        self._methods.append(head + self._attribute("Code", body))

    def to_bytes(self) -> bytes:
        this, parent = self.type(self.name), self.type("java/lang/Object")
        body = _u2(_PUBLIC | _SUPER, this, parent, 0, 0, len(self._methods))
        body += b"".join(self._methods)
        body += _u2(1) + self._attribute("SourceFile", _u2(self._utf8(f"{self.name}.java")))
        pool = _u2(len(self._pool) + 1) + b"".join(self._pool)
        return b"\xca\xfe\xba\xbe" + _u2(0, _VERSION) + pool + body

    def _constant(self, tag: int, content: bytes) -> int:
        return self._pool.setdefault(bytes([tag]) + content, len(self._pool) + 1)

    def _utf8(self, text: str) -> int:
        return self._constant(_UTF8, _u2(len(text)) + text.encode("ascii"))

    def _member(self, tag: int, owner: str, name: str, descriptor: str) -> int:
        signature = self._constant(_NAME_AND_TYPE, _u2(self._utf8(name), self._utf8(descriptor)))
        return self._constant(tag, _u2(self.type(owner), signature))

    def _attribute(self, name: str, content: bytes) -> bytes:
        return _u2(self._utf8(name)) + struct.pack(">I", len(content)) + content
