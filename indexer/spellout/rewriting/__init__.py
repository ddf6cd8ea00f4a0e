"""Gives a query the other form of each acronym or meaning in it. The plugin does the same, in Java."""
