"""Loads the agent into a running program that is no JVM, through ptrace."""
