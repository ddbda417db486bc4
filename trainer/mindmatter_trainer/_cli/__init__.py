"""The trainer's subcommands: each parses, calls one function and prints."""
