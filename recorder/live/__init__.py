"""Views of a running process, which follow a recording as it is written."""
