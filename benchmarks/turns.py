from collections.abc import Callable, Sequence
from typing import TypeVar

Reading = TypeVar("Reading")


def in_turns(measures: Sequence[Callable[[], Reading]], rounds: int, warm_up: int = 0) -> list[tuple[Reading, ...]]:
    """The readings of each measure. They take turns, so that a busy spell of the machine falls on all of them."""
    readings = [[measure() for measure in measures] for _ in range(warm_up + rounds)]
    return list(zip(*readings[warm_up:], strict=True))
