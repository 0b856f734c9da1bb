"""The tests: `./dev test`."""
