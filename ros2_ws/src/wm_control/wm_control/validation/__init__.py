"""The H-step table, its baselines, and reports."""
