"""Reads malloc's blocks and the pointers between them, from outside the process."""
