"""Amounts as people read them."""

import math

_LEAST_SHOWN = 0.000001


def describe_dollars(dollars: float) -> str:
    """To the cent, or to two significant figures where those are finer: $12.30, $0.045, $0.00031."""
    if dollars == 0:
        return "$0"
    if dollars < _LEAST_SHOWN:
        return f"under ${_LEAST_SHOWN:f}"
    return f"${dollars:,.{max(2, 1 - math.floor(math.log10(dollars)))}f}"
