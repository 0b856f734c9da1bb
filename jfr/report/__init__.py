"""Every sentence: puts verdicts into words, and renders a report as text or as JSON."""
