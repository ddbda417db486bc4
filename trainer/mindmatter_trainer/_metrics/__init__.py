"""Scores of tags against labels, and of labels against each other."""
