"""Runs a comparison from a cell, with its pass rates drawn as they grow."""

import contextlib
import warnings

import pandas as pd

from schemalab.compare.plan import Plan
from schemalab.compare.run import Comparison
from schemalab.compare.tables import pass_rates, requests_table
from schemalab.errors import SchemaLabError
from schemalab.notebook import live
from schemalab.notebook.views import KEYRING, render


def run_comparison(plan: Plan, concurrency: int) -> pd.DataFrame:
    comparison, paint = Comparison(plan, concurrency), live.cell_output()
    results = comparison.results

    def view() -> str:
        table = requests_table(results)
        status = f"{len(table)} of {plan.requests} requests. Lines are 95% intervals."
        return render("rates", status=status, rows=pass_rates(table).to_dict("records"))

    with contextlib.suppress(KeyboardInterrupt):
        live.follow(comparison, view, paint)
    if paint:
        paint(view())
    if not results.finished:
        raise SchemaLabError(results.halt)
    if results.cut_short:
        warnings.warn(results.cut_short, stacklevel=3)
    table = requests_table(results)
    return table.assign(prompt=table["prompt"].map(KEYRING.hide_known))
