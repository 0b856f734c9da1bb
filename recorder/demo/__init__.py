"""A JVM that really leaks, for `recorder demo`."""
