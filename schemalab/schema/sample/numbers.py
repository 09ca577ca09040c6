"""Numbers within bounds and on a step. Fractions keep 19.99 a multiple of 0.01."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from random import Random

from schemalab.schema.sample.shape import Shape

Number = int | float


@lru_cache(maxsize=1024, typed=True)
def exact(number: Number) -> Fraction:
    return Fraction(repr(number))


def plain(number: Fraction) -> Number:
    return round(number) if number.denominator == 1 or abs(number) > 2**53 else float(number)


def _limits(shape: Shape, *keywords: str) -> list[Fraction]:
    return [exact(n) for keyword in keywords for n in shape.every(keyword, int | float) if not isinstance(n, bool)]


def numbers(shape: Shape, usual: tuple[Number, Number], rng: Random) -> Iterator[Number]:
    """Candidates, the likeliest first: in the usual range where the bounds leave any of it."""
    low = max(_limits(shape, "minimum", "exclusiveMinimum"), default=None)
    high = min(_limits(shape, "maximum", "exclusiveMaximum"), default=None)
    start, end = _window(exact(usual[0]), exact(usual[1]), low, high)
    for step in _steps(shape, end - start, fine=isinstance(usual[1], float)):
        first, last = math.ceil(start / step), math.floor(end / step)
        counts = [rng.randint(first, last) for _ in range(3)] if first <= last else []
        for count in [*counts, first, first + 1, last, last - 1]:
            yield plain(count * step)


def _window(start: Fraction, end: Fraction, low: Fraction | None, high: Fraction | None) -> tuple[Fraction, Fraction]:
    width = end - start
    if low is not None and low >= end:
        start, end = low, low + width
    elif high is not None and high <= start:
        start, end = high - width, high
    return start if low is None else max(start, low), end if high is None else min(end, high)


def _steps(shape: Shape, width: Fraction, fine: bool) -> list[Fraction]:
    steps = [step for step in _limits(shape, "multipleOf") if step > 0] + [Fraction(1)] * ("number" not in shape.types)
    if steps:
        return [Fraction(math.lcm(*(s.numerator for s in steps)), math.gcd(*(s.denominator for s in steps)))]
    usual = Fraction(1, 100) if width <= 1 or (fine and width > 60) else Fraction(1, 10) if fine else Fraction(1)
    return [usual, width / 10] if width > 0 else [usual, Fraction(1, 10**12)]
