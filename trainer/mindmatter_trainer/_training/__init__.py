"""Labels to a fine-tuned encoder, and on to a bundle."""
