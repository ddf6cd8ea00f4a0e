"""Measurements of spellout. See docs/measurements.md."""
