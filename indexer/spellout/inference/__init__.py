"""From text to meanings. Start at `pipeline.py`, which shows the stages in order."""
