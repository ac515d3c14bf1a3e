"""What networks display, how they differ, and gene trees drawn from them."""
