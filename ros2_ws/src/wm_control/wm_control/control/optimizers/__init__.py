"""Optimisers. Each makes one pass over a Problem, and knows nothing of the model behind it."""
