"""The binary network, its moves, and simulation on it."""
