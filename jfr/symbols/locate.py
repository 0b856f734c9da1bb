"""Finds the binary and the debug file that have a recorded library's build id."""

import os
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from pathlib import Path

from jfr.symbols.build_id import is_build_id
from jfr.symbols.elf_file import ElfFile, inspect

SYSTEM_DEBUG_DIR = Path("/usr/lib/debug")


class Locator:
    """Looks where debuggers look, then through every file under the user's folders."""

    def __init__(self, debug_dirs: Iterable[Path] = ()) -> None:
        self._debug_dirs = tuple(debug_dirs)
        self._files: dict[Path, ElfFile | None] = {}

    def debug_file(self, build_id: str, path: Path | None) -> ElfFile | None:
        """A file of this build that has line numbers."""
        return self._find(build_id, path, lambda file: file.has_lines)

    def binary(self, build_id: str, path: Path | None) -> ElfFile | None:
        """A file of this build that has the instructions."""
        return self._find(build_id, path, lambda file: bool(file.code))

    def was_replaced(self, build_id: str, path: Path) -> bool:
        """Whether another build now lies at the recorded path."""
        file = self._inspect(path)
        return file is not None and file.build_id != build_id

    def _find(
        self, build_id: str, path: Path | None, wanted: Callable[[ElfFile], bool]
    ) -> ElfFile | None:
        if not is_build_id(build_id):
            return None
        for candidate in self._candidates(build_id, path):
            file = self._inspect(candidate)
            if file and file.build_id == build_id and wanted(file):
                return file
        return None

    def _candidates(self, build_id: str, path: Path | None) -> Iterator[Path]:
        roots = (*self._debug_dirs, SYSTEM_DEBUG_DIR)
        if path:
            yield path
        for root in roots:
            yield root / ".build-id" / build_id[:2] / f"{build_id[2:]}.debug"
        if path and (library := self._inspect(path)) and library.debug_link:
            for folder in (path.parent, path.resolve().parent):
                yield folder / library.debug_link
                yield folder / ".debug" / library.debug_link
                for root in roots:
                    yield root.joinpath(*folder.parts[1:], library.debug_link)
        # Names prove nothing: JNI libraries are unpacked under random ones.
        yield from self._files_in_debug_dirs

    @cached_property
    def _files_in_debug_dirs(self) -> list[Path]:
        return sorted(
            Path(folder, name)
            for root in self._debug_dirs
            for folder, _, names in os.walk(root)
            for name in names
        )

    def _inspect(self, path: Path) -> ElfFile | None:
        if path not in self._files:
            self._files[path] = inspect(path)
        return self._files[path]
