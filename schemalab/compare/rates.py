"""How many of some answers were valid, or right, and how sure that share is."""

import math
from collections import defaultdict
from collections.abc import Iterable
from statistics import NormalDist
from typing import NamedTuple

from schemalab.compare.results import Trial

_Z = NormalDist().inv_cdf(0.975)


class Rate(NamedTuple):
    good: int
    total: int

    @staticmethod
    def of(marks: Iterable[bool | None]) -> "Rate":
        """None is not counted."""
        counted = [mark for mark in marks if mark is not None]
        return Rate(sum(counted), len(counted))

    @property
    def share(self) -> float:
        return self.good / self.total if self.total else math.nan

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.good, self.total)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.good} of {self.total}, {self.share:.0%} ({100 * low:.0f}–{high:.0%})"


def wilson(valid: int, answers: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest at 0%, at 100% and for few answers."""
    if not answers:
        return math.nan, math.nan
    centre, weight = valid + _Z**2 / 2, answers + _Z**2
    spread = _Z * math.sqrt(valid * (answers - valid) / answers + _Z**2 / 4)
    return (centre - spread) / weight if valid else 0.0, (centre + spread) / weight if valid < answers else 1.0


def valid_rate(trials: Iterable[Trial]) -> Rate:
    return Rate.of(trial.outcome == "valid" for trial in trials if trial.is_answer)


def right_rate(trials: Iterable[Trial]) -> Rate:
    return Rate.of(trial.right for trial in trials)


def field_rates(trials: Iterable[Trial]) -> dict[str, Rate]:
    marks = defaultdict(list)
    for trial in trials:
        for name, is_right in trial.fields.items():
            marks[name].append(is_right)
    return {name: Rate.of(each) for name, each in marks.items()}
