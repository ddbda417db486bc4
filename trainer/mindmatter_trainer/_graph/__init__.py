"""Concept attributes and the association graph."""
