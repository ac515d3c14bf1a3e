"""Memory, cancelling, random numbers and instruction sets."""
