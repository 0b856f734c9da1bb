"""Loads the agent into a running JVM, through HotSpot's attach mechanism."""
