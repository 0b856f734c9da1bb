"""`recorder watch`: recordings that are always on, and their answers for Prometheus."""
