"""The reader's inner loops: the library built from `native/decode`, and its cffi declarations."""

import os
from typing import Any

try:
    from jfr.lib.decode_ffi import ffi as _ffi
except ModuleNotFoundError as error:
    raise ImportError("jfr's decoder is not built: run `pip install .` or `./dev build`") from error

ffi: Any = _ffi
lib: Any = ffi.dlopen(os.path.join(os.path.dirname(__file__), "libjfr-decode.so"))
