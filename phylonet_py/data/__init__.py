"""Rooting, collapsing and pruning gene trees."""
