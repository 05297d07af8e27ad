"""Learned dynamics, compiled: one file a kind."""
