"""Logs: episodes, one reader a format, and the bag writer."""
