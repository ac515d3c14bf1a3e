"""Markov chains over networks."""
