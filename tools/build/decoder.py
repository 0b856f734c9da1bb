"""Builds the reader's inner loops, and the cffi module that declares them.

The module is in cffi's out-of-line ABI mode: plain Python, so one wheel serves every version.
"""

import contextlib
import io
import re
from pathlib import Path

from tools import ROOT
from tools.build.compiler import C_FLAGS, BuildError, build_library, is_stale
from tools.build.toolchain import Toolchain

SOURCES = ROOT / "native" / "decode"
DECODER_FLAGS = (*C_FLAGS, "-fno-semantic-interposition", f"-I{SOURCES}")
LINK_FLAGS = ("-Wl,-z,defs,-Bsymbolic", "-lm")

_PUBLIC = re.compile(r"^// cffi: begin$(.*?)^// cffi: end$", re.MULTILINE | re.DOTALL)
_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def build_decoder(toolchain: Toolchain, *, into: Path = ROOT, strict: bool = False) -> list[Path]:
    """Write the library and its declarations to `jfr/lib` under `into`; `strict` adds -Werror."""
    folder = into / "jfr" / "lib"
    flags = [*DECODER_FLAGS, *(["-Werror"] if strict else [])]
    sources = sorted(SOURCES.glob("*.c"))
    library = build_library(folder / "libjfr-decode.so", sources, toolchain, flags, LINK_FLAGS)
    return [library, _write_declarations(folder / "decode_ffi.py")]


def _write_declarations(module: Path) -> Path:
    headers = sorted(SOURCES.glob("*.h"))
    if not is_stale(module, headers):
        return module
    import cffi

    ffi = cffi.FFI()
    for header in _in_include_order(headers):
        try:
            ffi.cdef("\n".join(_PUBLIC.findall(header.read_text())))
        except cffi.CDefError as error:
            raise BuildError(f"{header.relative_to(ROOT)}: {error}") from None
    ffi.set_source("jfr.lib.decode_ffi", None)  # type: ignore[arg-type,unused-ignore]
    with contextlib.redirect_stdout(io.StringIO()):
        ffi.emit_python_code(str(module))
    module.touch()
    return module


def _in_include_order(headers: list[Path]) -> list[Path]:
    """cffi must meet a type before its first use."""
    from graphlib import TopologicalSorter

    includes = {path: [SOURCES / n for n in _INCLUDE.findall(path.read_text())] for path in headers}
    return list(TopologicalSorter(includes).static_order())
