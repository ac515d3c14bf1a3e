"""What a criterion is, and the one fitter."""
