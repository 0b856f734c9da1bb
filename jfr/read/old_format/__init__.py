"""Format 0.9, of Oracle JDK 7 and 8. It is converted, so that all else reads one format."""
