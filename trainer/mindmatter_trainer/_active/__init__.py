"""Active learning: the loop, label projects and the labelling page."""
