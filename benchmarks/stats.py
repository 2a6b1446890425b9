"""Rates, and how far they can be trusted."""

from __future__ import annotations

import math

Z_95 = 1.96


def wilson(hits: int, total: int) -> tuple[float, float]:
    """The 95% Wilson score interval of `hits` in `total` trials."""
    if not total:
        return 0.0, 1.0
    rate, correction = hits / total, Z_95**2 / total
    centre = rate + correction / 2
    spread = Z_95 * math.sqrt((rate * (1 - rate) + correction / 4) / total)
    return max(0.0, (centre - spread) / (1 + correction)), min(1.0, (centre + spread) / (1 + correction))


def rate_with_interval(hits: int, total: int) -> str:
    """Such as `50.0% [23.7, 76.3]`."""
    if not total:
        return "-"
    low, high = wilson(hits, total)
    return f"{hits / total:.1%} [{100 * low:.1f}, {100 * high:.1f}]"
