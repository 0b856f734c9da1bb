"""What the agent costs, beside async-profiler, heaptrack and jemalloc's profiler."""
