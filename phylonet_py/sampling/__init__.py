"""Sampling networks from their posterior."""
