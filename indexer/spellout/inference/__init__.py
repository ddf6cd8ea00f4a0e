"""Applying a model to documents."""
