"""The reader: from a source to chunks, and from each chunk to events or columns."""
