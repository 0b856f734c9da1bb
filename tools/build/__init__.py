"""Builds the two native libraries, for `pip install` and for `./dev build`."""
