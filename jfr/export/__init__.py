"""Renders a report as a file for another tool: a module for each format."""
