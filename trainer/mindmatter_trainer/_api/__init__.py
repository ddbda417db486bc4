"""The public functions. The commands parse their arguments, call one of these, and print."""
