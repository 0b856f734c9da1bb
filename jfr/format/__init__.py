"""The JFR file format: construct schemas, the type model, and event declarations."""
