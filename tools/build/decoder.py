"""Builds the reader's inner loops from `native/decode`."""

from pathlib import Path

from tools import ROOT
from tools.build.compiler import C_FLAGS, build_library
from tools.build.toolchain import Toolchain

SOURCES = ROOT / "native" / "decode"
DECODER_FLAGS = (*C_FLAGS, "-fno-semantic-interposition", f"-I{SOURCES}")
LINK_FLAGS = ("-Wl,-z,defs,-Bsymbolic", "-lm")


def build_decoder(toolchain: Toolchain, *, into: Path = ROOT, strict: bool = False) -> Path:
    """Write `jfr/lib/libjfr-decode.so` under `into`; `strict` adds -Werror."""
    output = into / "jfr" / "lib" / "libjfr-decode.so"
    flags = [*DECODER_FLAGS, *(["-Werror"] if strict else [])]
    return build_library(output, sorted(SOURCES.glob("*.c")), toolchain, flags, LINK_FLAGS)
