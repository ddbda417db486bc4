"""Reading and tagging corpora."""
