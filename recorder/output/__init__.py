"""The files that a recording is written to."""
