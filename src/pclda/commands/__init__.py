"""The subcommands of `pclda`, one a file."""
