"""The parts of RSS in a recording."""

import jfr


def explain(sources) -> jfr.Memory | None:
    """None while there is no snapshot."""
    analysis = jfr.Analysis("memory")
    analysis.read(sources)
    return analysis.report().memory
