"""Finding documents by words and by meanings."""
