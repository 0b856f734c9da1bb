"""Builds the reader's inner loops from `native/decode`."""

from pathlib import Path

from tools import ROOT
from tools.build.compiler import C_FLAGS, build_library
from tools.build.toolchain import Toolchain

SOURCES = ROOT / "native" / "decode"
AGENT_SOURCES = ROOT / "native" / "agent"
# The reader shortens the names that it demangles with the code that the agent has for that.
SHARED = AGENT_SOURCES / "elf" / "short_name.c"
INCLUDES = (f"-I{SOURCES}", f"-I{AGENT_SOURCES}")
DECODER_FLAGS = (*C_FLAGS, "-fno-semantic-interposition", *INCLUDES)
LINK_FLAGS = ("-Wl,-z,defs,-Bsymbolic", "-lm")


def decoder_sources() -> list[Path]:
    return [*sorted(SOURCES.glob("*.c")), SHARED]


def build_decoder(toolchain: Toolchain, *, into: Path = ROOT, strict: bool = False) -> Path:
    """Write `jfr/lib/libjfr-decode.so` under `into`; `strict` adds -Werror."""
    output = into / "jfr" / "lib" / "libjfr-decode.so"
    flags = [*DECODER_FLAGS, *(["-Werror"] if strict else [])]
    return build_library(output, decoder_sources(), toolchain, flags, LINK_FLAGS)
