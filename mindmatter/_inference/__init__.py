"""From a request to scores: plans, tokens and the engine."""
