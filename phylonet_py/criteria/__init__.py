"""What a network is scored by."""
