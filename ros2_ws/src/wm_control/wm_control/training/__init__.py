"""Fitting models to logs. Nothing else imports torch."""
