"""The agent as `recorder` sees it: its builds, options, replies and control channel."""
