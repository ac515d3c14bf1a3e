"""The pseudo-likelihood of rooted triples."""
