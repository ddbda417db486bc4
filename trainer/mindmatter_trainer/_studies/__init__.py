"""Evaluations and experiments."""
