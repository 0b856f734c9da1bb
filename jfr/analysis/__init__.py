"""From allocation events to sites, estimates and verdicts."""
