"""Starts programs under the agent or under cachegrind, and reads their results."""
