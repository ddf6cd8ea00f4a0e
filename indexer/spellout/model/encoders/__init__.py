"""The optional models that turn a passage into a vector."""
