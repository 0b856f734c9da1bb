"""Explains the resident memory of a whole process, from the snapshots in its recording."""
