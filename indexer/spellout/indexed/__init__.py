"""The `spellout` object that is stored with each document."""
