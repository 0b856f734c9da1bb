"""The parts of RSS in a recording."""

import jfr


def explain(sources) -> jfr.ResidentMemory | None:
    """None while there is no snapshot."""
    analysis = jfr.Analysis("memory")
    analysis.read(sources)
    return analysis.report().memory
