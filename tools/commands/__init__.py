"""The subcommands of `./dev`, a module each."""
