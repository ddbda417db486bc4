"""What the trainer is given: tasks, recipes, labels and pools."""
