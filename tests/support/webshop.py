"""A recording as a real service gives it: long package names, deep stacks and many places."""

from pathlib import Path

from tests.support.synthetic import KIB, MIB, Script, stack

PACKAGE = "com.example.webshop.backend.orders.export"
SERVICE = f"{PACKAGE}.OrderExportService"
LEAK = f"{SERVICE}.compressInvoices:5"
BURST = f"{SERVICE}.renderCatalogue:77"
_FRAMEWORK = [
    f"org.springframework.web.servlet.handler.Filter{n}.doFilter:{n + 1}" for n in range(56)
]


def deep(place: str, *native: str):
    return stack(*native, place, f"{PACKAGE}.OrderExportController.post:31", *_FRAMEWORK)


def write_webshop(path: Path, *, leak: int = 256 * KIB, cache: int = MIB, seed: int = 1) -> Path:
    """Three places grow, 21 are filled at the start, one churns, and one has a short peak."""
    script = Script(120, seed=seed)
    zlib = deep(LEAK, "libzip.so!deflateInit2_", "java.util.zip.Deflater.init")
    for time in script.every(0.5):
        script.malloc(time, leak, zlib)
        script.malloc(time, 40 * KIB, deep(f"{SERVICE}.sign:12", "libcrypto.so!EVP_new"))
        script.malloc(time, 30 * KIB, deep(f"{SERVICE}.sign:13", "libcrypto.so!EVP_new"))
        churned = script.malloc(time, 500 * KIB, deep(f"{SERVICE}.send:20", "libnet.so!buffer"))
        script.free(time + 0.1, churned)
    for index in range(21):
        where = deep(f"{SERVICE}.warm{index}:{100 + index}", "libcache.so!fill")
        for time in script.every(0.25, 0, 2):
            script.malloc(time, cache // 8 + index * KIB, where)
    burst = script.malloc(70.01, 165 * MIB, deep(BURST, "libpdf.so!render"))
    script.free(70.02, burst)
    return script.write(path)
