"""Figures of networks, and exports to other programs."""
