"""How often the true network, and the true number of reticulations, come back."""
