"""Another process, seen through /proc: who it is, what it has loaded, and its files."""
