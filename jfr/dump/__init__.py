"""Renders what any recording holds: its summary, its types and its events."""
