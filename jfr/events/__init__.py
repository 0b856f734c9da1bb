"""The event types of the agent, a module for each topic. The build gives the agent them all."""

from __future__ import annotations

import importlib
import pkgutil

#: The version of what the events mean. It rises when an older reader would misread a recording.
FORMAT_VERSION = 1

NATIVE_MEMORY = ("Java Virtual Machine", "Native Memory")
RECORDER = (*NATIVE_MEMORY, "Recorder")


def agent_events() -> list[type]:
    """Every event class that a module of this package declares, in a stable order."""
    names = sorted(each.name for each in pkgutil.iter_modules(__path__))
    modules = [importlib.import_module(f"{__name__}.{name}") for name in names]
    return [
        value
        for module in modules
        for value in vars(module).values()
        if hasattr(value, "__jfr_type__") and value.__module__ == module.__name__
    ]
