"""The outer records of a heap dump: its names, its threads' stacks, and where its objects lie."""

import os
import struct
from array import array
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

import numpy as np

from recorder.errors import RecorderError

_FILE_HEADER = struct.Struct(">17s2sI8x")
_RECORD = struct.Struct(">B4xI")
_ID = struct.Struct(">Q")
_LOAD_CLASS = struct.Struct(">IQ4xQ")
_FRAME = struct.Struct(">QQ16xI4x")
_TRACE = struct.Struct(">4xII")
_STRING_TAG, _CLASS_TAG, _FRAME_TAG, _TRACE_TAG = 1, 2, 4, 5
_WHOLE_HEAP_TAG, _SEGMENT_TAG, _END_TAG = 0x0C, 0x1C, 0x2C
_LONGEST_NAME = 1 << 16
_PRIMITIVES = dict(
    zip(
        "ZBCSIJFD",
        ["boolean", "byte", "char", "short", "int", "long", "float", "double"],
        strict=True,
    )
)


class DamagedDumpError(RecorderError):
    def __init__(self, what: str) -> None:
        super().__init__(
            f"the heap dump {what}; check the JVM's output and the room on its disk, and inspect "
            "again"
        )


class Records:
    def __init__(self, file: BinaryIO) -> None:
        self.fd = file.fileno()
        self.size = os.fstat(self.fd).st_size
        self.segments: list[tuple[int, int]] = []
        self.class_names: dict[int, int] = {}
        """The id of the name, by the class's."""
        self._classes_by_serial: dict[int, int] = {}
        self._frames: dict[int, tuple[int, int]] = {}
        self._traces: dict[int, tuple[int, ...]] = {}
        strings = array("Q")
        try:
            for tag, start, size in self._outer(file):
                if tag == _STRING_TAG:
                    strings.extend((*_ID.unpack(file.read(_ID.size)), start, size))
                elif tag in (_CLASS_TAG, _FRAME_TAG, _TRACE_TAG):
                    self._take(tag, file.read(size))
        except struct.error:
            raise DamagedDumpError(f"is damaged at byte {file.tell():,}") from None
        rows = np.frombuffer(strings, np.uint64).reshape(-1, 3)
        self._strings = rows[np.argsort(rows[:, 0])].T.copy()
        self.text = cache(self._text)

    def class_name(self, class_id: int) -> str:
        """As Java writes it, and without the address that ends a hidden class's."""
        name = self.text(self.class_names.get(class_id, 0)).replace("/", ".")
        element = name.lstrip("[")
        if dimensions := len(name) - len(element):
            element = _PRIMITIVES.get(element, element[1:-1])
        before, is_lambda, _ = element.partition("$$Lambda")
        return (before + is_lambda).partition("+0x")[0] + "[]" * dimensions

    def method_at(self, thread: int, depth: int) -> str | None:
        frames = self._traces.get(thread, ())
        if depth >= len(frames) or frames[depth] not in self._frames:
            return None
        method, serial = self._frames[frames[depth]]
        return f"{self.class_name(self._classes_by_serial.get(serial, 0))}.{self.text(method)}"

    def _text(self, string_id: int) -> str:
        ids, starts, sizes = self._strings
        index = int(ids.searchsorted(np.uint64(string_id)))
        if index == len(ids) or ids.item(index) != string_id:
            return "?"
        size = min(sizes.item(index), _LONGEST_NAME)
        return os.pread(self.fd, size, starts.item(index))[_ID.size :].decode(errors="replace")

    def _outer(self, file: BinaryIO) -> Iterator[tuple[int, int, int]]:
        """Each record's tag, start and size, with the file at that start."""
        file.seek(0)
        header = file.read(_FILE_HEADER.size)
        if len(header) < _FILE_HEADER.size:
            raise DamagedDumpError(f"is cut short, at {self.size:,} bytes")
        if _FILE_HEADER.unpack(header)[::2] != (b"JAVA PROFILE 1.0.", _ID.size):
            raise DamagedDumpError("does not begin as that of a 64-bit JVM does")
        at, is_whole = _FILE_HEADER.size, False
        while at + _RECORD.size <= self.size:
            tag, size = _RECORD.unpack(file.read(_RECORD.size))
            start, at = at + _RECORD.size, at + _RECORD.size + size
            if at > self.size:
                break
            if tag in (_WHOLE_HEAP_TAG, _SEGMENT_TAG):
                self.segments.append((start, at))
            is_whole = tag in (_WHOLE_HEAP_TAG, _END_TAG)
            yield tag, start, size
            file.seek(at)
        if at != self.size or not is_whole:
            raise DamagedDumpError(f"is cut short, at {self.size:,} bytes")

    def _take(self, tag: int, body: bytes) -> None:
        if tag == _CLASS_TAG:
            serial, class_id, self.class_names[class_id] = _LOAD_CLASS.unpack(body)
            self._classes_by_serial[serial] = class_id
        elif tag == _FRAME_TAG:
            frame, method, serial = _FRAME.unpack(body)
            self._frames[frame] = method, serial
        else:
            thread, count = _TRACE.unpack_from(body)
            self._traces[thread] = struct.unpack_from(f">{count}Q", body, _TRACE.size)
