"""Training the sense linker."""
