"""Extra lineages."""
