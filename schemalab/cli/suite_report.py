"""A suite's results, for people."""

from collections import Counter
from collections.abc import Callable
from typing import Any

from schemalab.cli.console import say
from schemalab.client.secrets import Keyring
from schemalab.compare.gate import Gate
from schemalab.compare.rates import Rate, field_rates, right_rate, valid_rate
from schemalab.compare.results import GridRow, Results
from schemalab.text import jsontext

_Say = Callable[..., None]

_COLOURS = {"passed": "green", "failed": "red", "undecided": "yellow"}
_FAULTS_SHOWN = 10  # of one request


def print_results(gate: Gate, keyring: Keyring, *, in_full: bool, has_earlier: bool) -> None:
    """Unless `in_full`, only the conclusions, and on standard error."""

    def show(text: str = "", **style: Any) -> None:
        say(keyring.hide_known(text), err=not in_full, **style)

    results = gate.results
    for row in results.grid.rows if in_full else ():
        _print_cell(results, row, show)
    if has_earlier:
        _print_changes(results, show)
    show()
    if results.cut_short:
        show(results.cut_short, fg="yellow")
    if results.cost:
        show(f"Cost: {results.cost}.")
    show(str(gate), bold=True, fg=_COLOURS[gate.state])


def _print_cell(results: Results, row: GridRow, show: _Say) -> None:
    trials = results.trials_of(row.cell)
    is_simulated = row.simulated or any(trial.review.exchange.simulated for trial in trials)
    show(f"\n{row.cell}{' (simulated)' * is_simulated}", bold=True)
    for trial in trials:
        if not trial.passed and trial.is_answer:
            repeat = f", repeat {trial.slot.repeat}" * (results.grid.repeats > 1)
            show(f"  ✗ {jsontext.excerpt(trial.case.label)}{repeat}", fg="red")
            for fault in trial.faults[:_FAULTS_SHOWN]:
                show(f"      {fault}")
            if len(trial.faults) > _FAULTS_SHOWN:
                show(f"      and {len(trial.faults) - _FAULTS_SHOWN} more")
    for fault, times in Counter(trial.faults[0] for trial in trials if not trial.is_answer).items():
        show(f"  ! {times} × {fault}", fg="yellow")
    fields = {f"  {name}": rate for name, rate in field_rates(trials).items()}
    rates: dict[str, Rate] = {"valid": valid_rate(trials), "right": right_rate(trials), **fields}
    width = max(map(len, rates))
    for name, rate in rates.items():
        if rate.total:
            show(f"  {name:<{width}}  {rate}")


def _print_changes(results: Results, show: _Say) -> None:
    changes = results.changes
    counts = Counter(change.direction for change in changes)
    summary = f"{counts['worse']} worse, {counts['better']} better, {counts['same']} the same"
    show(f"\nSince the earlier run: {summary if changes else 'no case was answered in both'}.", bold=True)
    for change in changes:
        if change.direction != "same":
            cell = f" in {change.cell}" * (len(results.grid.rows) > 1)
            show(f"  {change.direction:<6}  {jsontext.excerpt(change.case.label)}{cell}: {change}")
