"""Many recordings as one report: correlate within each process, then merge sites by stack."""
