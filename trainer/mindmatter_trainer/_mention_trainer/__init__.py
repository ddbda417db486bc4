"""Training the mention model."""
