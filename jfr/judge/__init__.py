"""Pure functions from what was observed to verdicts. They return codes and figures, no words."""
