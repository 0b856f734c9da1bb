"""Files, lines, inlined frames and instructions for native frames, from debug information."""
