"""The build and the developer's commands; `./dev` is the way in. None of it is installed."""

from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build"
