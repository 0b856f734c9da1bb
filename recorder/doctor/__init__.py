"""Checks, without changing anything, whether recording will work and what it will not see."""
