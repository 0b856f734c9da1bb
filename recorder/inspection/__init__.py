"""`recorder inspect`: what the memory of a running process is, and who holds it."""
