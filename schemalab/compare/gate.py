"""Whether a comparison's results are good enough."""

from collections import Counter
from dataclasses import dataclass
from typing import Literal

from schemalab.compare.results import Results


@dataclass(frozen=True)
class Gate:
    """Each cell must reach the threshold, so a good model cannot carry a bad one.

    A request that got no answer, was not checked or was not sent is neither passed nor failed. It leaves the gate
    undecided, unless a cell would fall short even if all those had passed.
    """

    results: Results
    threshold: float

    @property
    def state(self) -> Literal["passed", "failed", "undecided"]:
        grid = self.results.grid
        planned = len(grid.cases) * grid.repeats
        failures = Counter(mark.cell for mark in self.results.marks if not mark.passed)
        if any((planned - failed) / planned < self.threshold for failed in failures.values()):
            return "failed"
        return "undecided" if grid.unsent or len(self.results.marks) < grid.requests else "passed"

    def __str__(self) -> str:
        marks, grid = self.results.marks, self.results.grid
        unchecked = sum(trial.outcome == "unchecked" for trial in self.results.finished)
        passed, unanswered = sum(mark.passed for mark in marks), grid.requests - len(marks) - unchecked
        counts = f"{passed} passed, {len(marks) - passed} failed" + f", {unanswered} got no answer" * bool(unanswered)
        counts += f", {unchecked} not checked" * bool(unchecked) + f", {grid.unsent} not sent" * bool(grid.unsent)
        scope = " for each model and mode" * (len(grid.rows) > 1)
        return f"{self.state.capitalize()}: {counts}. The threshold is {100 * self.threshold:g}%{scope}."
