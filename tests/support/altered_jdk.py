"""A real JDK whose libjvm spells some words as a future one might."""

import os
import shutil
from dataclasses import replace
from pathlib import Path

from tests.support.jdks import Jdk


def altered(jdk: Jdk, folder: Path, spellings: dict[str, str]) -> Jdk:
    """A working copy of the JDK. No new spelling may be longer than the old."""
    home = folder / "jdk"

    def link_or_copy(source, target):
        # These find the rest of the JDK by their own real paths.
        is_copied = os.path.basename(source) in {"java", "libjli.so", "libjvm.so", "libjava.so"}
        (shutil.copy if is_copied else os.symlink)(source, target)

    shutil.copytree(jdk.home, home, copy_function=link_or_copy, ignore_dangling_symlinks=True)
    for library in home.glob("**/server/libjvm.so"):
        content = library.read_bytes()
        for old, new in spellings.items():
            assert old.encode() in content and len(new) <= len(old)
            content = content.replace(old.encode(), new.encode().ljust(len(old), b"\0"))
        library.write_bytes(content)
    return replace(jdk, home=home)


def libraries_of(jdk: Jdk) -> dict[str, Path]:
    """The environment for a copy of this JDK: conda keeps the C++ runtime beside the original."""
    return {"LD_LIBRARY_PATH": jdk.home.parent}
