"""Finding the best networks."""
