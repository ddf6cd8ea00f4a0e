"""`learn --ask`: a language model proposes the meanings that no document gives. See docs/asking.md."""
