"""Takes a heap dump, and finds in it who holds native memory, the heap and class loaders."""
