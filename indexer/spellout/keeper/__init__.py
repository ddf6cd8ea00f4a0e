"""What `spellout run` adds to `serve`: a process that keeps a target's documents and its model current."""
