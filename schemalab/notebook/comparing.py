"""Runs a comparison from a cell, with its pass rates drawn as they grow."""

import contextlib
import sys
import warnings
from collections.abc import Iterable

import pandas as pd

from schemalab.compare.changes import Mark
from schemalab.compare.plan import Plan
from schemalab.compare.rates import right_rate, valid_rate
from schemalab.compare.results import GridRow, Results
from schemalab.compare.run import Comparison
from schemalab.compare.tables import requests_table
from schemalab.errors import SchemaLabError
from schemalab.notebook import live
from schemalab.notebook.views import KEYRING, render

_CALLERS_TEXTS = ("prompt", "case", "mismatches", "expected")  # replies are masked as they arrive


def run_comparison(plan: Plan, concurrency: int) -> pd.DataFrame:
    for departure in plan.departures():
        warnings.warn(departure, stacklevel=3)
    results = follow_comparison(plan, concurrency)
    if results.cut_short:
        warnings.warn(results.cut_short, stacklevel=3)
    return without_keys(requests_table(results))


def follow_comparison(plan: Plan, concurrency: int, earlier: Iterable[Mark] = ()) -> Results:
    paint = live.cell_output()
    announcement = plan.announcement() if paint else ""
    if not paint and plan.estimate():  # a script hears of it only where it costs money
        print(plan.announcement(), file=sys.stderr)
    comparison = Comparison(plan, concurrency, earlier=earlier)
    results = comparison.results

    def view() -> str:
        status = f"{announcement} {len(results.finished)} of {plan.requests} finished. Lines are 95% intervals."
        return render("rates", status=status, rows=[_rates(results, row) for row in results.grid.rows])

    with contextlib.suppress(KeyboardInterrupt):
        live.follow(comparison, view, paint)
    if paint:
        paint(view())
    if not results.finished:
        raise SchemaLabError(results.halt)
    return results


def without_keys(table: pd.DataFrame) -> pd.DataFrame:
    return table.assign(**{name: table[name].map(KEYRING.hide_known) for name in _CALLERS_TEXTS if name in table})


def _rates(results: Results, row: GridRow) -> dict[str, object]:
    trials = results.trials_of(row.cell)
    outcomes = [trial.outcome for trial in trials]
    return {
        "cell": row.cell,
        "simulated": row.simulated or any(trial.review.exchange.simulated for trial in trials),
        "valid": valid_rate(trials),
        "right": right_rate(trials),
        "rejected": outcomes.count("rejected"),
        "transport": outcomes.count("transport"),
        "unchecked": outcomes.count("unchecked"),
    }
