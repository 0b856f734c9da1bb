"""The writer: new recordings from dataclasses, and sound copies of existing ones."""
