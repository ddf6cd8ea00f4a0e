"""Annotating the documents that an index already holds: in place, or while copying them to a new index."""
