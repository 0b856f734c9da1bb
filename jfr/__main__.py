"""`python -m jfr` is `jfr-read`."""

from jfr.cli import main

main()
