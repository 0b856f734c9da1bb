"""The newest JDKs and glibc, from Debian unstable, made to run beside the machine's own."""

import os
import platform
import subprocess
import tempfile
from pathlib import Path

from tools.jdks import CACHE
from tools.provision import ProvisionError, unpacked_from_debian

JDK_VERSIONS = (26, 27, 28)
SWITCH = "JFR_RECORDER_UNSTABLE"
IS_UNDER_TEST = SWITCH in os.environ

SYSTEM = CACHE / "unstable"
LIBRARIES = Path(f"usr/lib/{platform.machine()}-linux-gnu")
LOADER = LIBRARIES / (
    "ld-linux-x86-64.so.2" if platform.machine() == "x86_64" else "ld-linux-aarch64.so.1"
)
# DT_RPATH, unlike DT_RUNPATH, also serves the libraries that a program loads.
LINK_FLAGS = (
    f"-Wl,--dynamic-linker={SYSTEM / LOADER},--disable-new-dtags,-rpath,{SYSTEM / LIBRARIES}",
    f"-Wl,-rpath-link,/{LIBRARIES}",  # The link itself sees the machine's libraries only.
)
PACKAGES = (
    *("libc6", "libgcc-s1", "libstdc++6", "zlib1g", "libmimalloc3", "patchelf"),
    *(f"openjdk-{version}-{part}-headless" for version in JDK_VERSIONS for part in ("jre", "jdk")),
)
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"


def provide_unstable() -> None:
    if SYSTEM.exists():
        return
    with tempfile.NamedTemporaryFile("w", suffix=".list") as sources:
        print(f"deb [signed-by={KEYRING}] {_mirror()} unstable main", file=sources, flush=True)
        settings = {"Dir::Etc::SourceList": sources.name, "Dir::Etc::SourceParts": os.devnull}
        with unpacked_from_debian(SYSTEM, PACKAGES, settings) as root:
            for home in jdk_homes(root):
                for program in [*home.glob("bin/*"), home / "lib" / "jspawnhelper"]:
                    _use_new_glibc(program, root)


def jdk_homes(root: Path = SYSTEM) -> list[Path]:
    return sorted(root.glob("usr/lib/jvm/java-??-openjdk-*"))


def _mirror() -> str:
    """Where this machine gets Debian's main archive."""
    query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    try:
        return subprocess.run(query, text=True, capture_output=True).stdout.split()[0]
    except (FileNotFoundError, IndexError):
        raise ProvisionError(
            "apt knows no Debian mirror: this needs Debian, after an `apt-get update`"
        ) from None


def _use_new_glibc(program: Path, root: Path) -> None:
    patchelf = [root / LOADER, "--library-path", root / LIBRARIES, root / "usr/bin/patchelf"]
    search = f"$ORIGIN:$ORIGIN/../lib:{SYSTEM / LIBRARIES}"
    changes = ["--set-interpreter", str(SYSTEM / LOADER), "--force-rpath", "--set-rpath", search]
    subprocess.run([*map(str, patchelf), *changes, program], check=True)
