"""Searches on reweighted loci."""
