"""Generates cffi modules in out-of-line ABI mode.

They are plain Python, so one wheel serves every version, and nothing parses C at start-up.
"""

import contextlib
import io
import re
from graphlib import TopologicalSorter
from pathlib import Path

from tools import ROOT
from tools.build.compiler import BuildError, is_stale

_PUBLIC = re.compile(r"^// cffi: begin$(.*?)^// cffi: end$", re.MULTILINE | re.DOTALL)
_INCLUDE = re.compile(r'^#include "(.+)"', re.MULTILINE)


def declare_decoder(into: Path) -> Path:
    """From what stands between `// cffi: begin` and `// cffi: end` in the decoder's headers."""
    folder = ROOT / "native" / "decode"
    texts = {path: path.read_text() for path in sorted(folder.glob("*.h"))}
    includes = {path: [folder / name for name in _INCLUDE.findall(texts[path])] for path in texts}
    ordered = TopologicalSorter(includes).static_order()  # cffi must meet a type before its use
    public = {path: "\n".join(_PUBLIC.findall(texts[path])) for path in ordered}
    return _write_module("jfr.lib.decode_ffi", public, into)


def declare_recorder(into: Path) -> Path:
    header = ROOT / "recorder" / "declarations.h"
    return _write_module("recorder._ffi", {header: header.read_text()}, into)


def _write_module(name: str, declarations: dict[Path, str], into: Path) -> Path:
    module = into / f"{name.replace('.', '/')}.py"
    if not is_stale(module, declarations):
        return module
    import cffi

    ffi = cffi.FFI()
    for header, text in declarations.items():
        try:
            ffi.cdef(text)
        except cffi.CDefError as error:
            raise BuildError(f"{header.relative_to(ROOT)}: {error}") from None
    ffi.set_source(name, None)  # type: ignore[arg-type,unused-ignore]
    module.parent.mkdir(parents=True, exist_ok=True)
    with contextlib.redirect_stdout(io.StringIO()):
        ffi.emit_python_code(str(module))
    module.touch()
    return module
