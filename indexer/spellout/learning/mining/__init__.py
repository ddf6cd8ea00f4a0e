"""From a corpus to candidate meanings and the evidence for each."""
