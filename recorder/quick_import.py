"""Imports the command's own modules, which an attach waits for."""

import gc
from importlib import import_module
from types import ModuleType


def quick_import(name: str) -> ModuleType:
    """Imports make many objects and no garbage, so the collector is spared the search."""
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        gc.enable()
