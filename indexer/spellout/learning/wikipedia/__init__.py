"""Public meanings from Wikipedia: built from its dumps, or fetched from its API."""
