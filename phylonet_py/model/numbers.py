"""Numbers as Java spells them."""

import math

import numpy as np


def java_double(value: float) -> str:
    """Java's Double.toString: shortest digits, with an exponent outside 0.001 to 10^7."""
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(float(value))
    digits, exponent = np.format_float_scientific(value, trim="0").split("e")
    return f"{digits}E{int(exponent)}"
