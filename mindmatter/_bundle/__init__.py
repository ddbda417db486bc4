"""A trained model on disk: its manifest, tasks and score table."""
