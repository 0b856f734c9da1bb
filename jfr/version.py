"""The version of the distribution, which both commands and the agent report."""

VERSION = "1.0.0"
