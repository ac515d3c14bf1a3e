"""Questions asked of networks and of a finished search."""
