"""Measures the judge's error rates on generated recordings."""
