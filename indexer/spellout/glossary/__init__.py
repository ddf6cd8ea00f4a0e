"""The glossary as people read, import and export it."""
