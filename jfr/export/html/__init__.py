"""The HTML report: one file that holds its data, script and style, and fetches nothing."""
