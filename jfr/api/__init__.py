"""Runs the stages in turn: `jfr.Analysis`, and the functions that read whole recordings."""
