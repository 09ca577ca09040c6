"""Runs a suite from Python."""

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
from msgspec import structs

from schemalab import limits
from schemalab.client.job import Client
from schemalab.compare import tables
from schemalab.compare.changes import Mark
from schemalab.compare.gate import Gate
from schemalab.compare.junit import junit_xml
from schemalab.compare.plan import Candidate
from schemalab.compare.rates import field_rates
from schemalab.compare.records import read_marks
from schemalab.compare.suite import Model
from schemalab.compare.suite.servers import candidates_for, rules_at
from schemalab.errors import SchemaLabError
from schemalab.notebook.comparing import follow_comparison, without_keys
from schemalab.notebook.inputs import read_file
from schemalab.notebook.lab import Lab
from schemalab.notebook.suite_file import open_suite
from schemalab.notebook.views import KEYRING, render


class SuiteRun:
    """What came of a suite. It is true if it passed, and its tables are DataFrames."""

    def __init__(self, gate: Gate, name: str) -> None:
        self._gate, self._results, self._name = gate, gate.results, name

    @property
    def passed(self) -> bool:
        """Whether every request got an answer, and every model and mode reached the threshold."""
        return self._gate.state == "passed"

    @property
    def requests(self) -> pd.DataFrame:
        return without_keys(tables.requests_table(self._results))

    @property
    def rates(self) -> pd.DataFrame:
        return tables.pass_rates(self.requests)

    @property
    def fields(self) -> pd.DataFrame:
        return tables.fields_table(self._results)

    @property
    def mismatches(self) -> pd.DataFrame:
        return without_keys(tables.mismatches_table(self._results))

    @property
    def changes(self) -> pd.DataFrame:
        return without_keys(tables.changes_table(self._results))

    def junit(self) -> str:
        return junit_xml(self._results, self._name, KEYRING).decode()

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return f"<SuiteRun {self._name}{' (simulated)' * self._is_simulated}. {self._gate}>"

    def _repr_html_(self) -> str:
        results = self._results
        fields = {cell: field_rates(results.trials_of(cell)) for cell in results.grid.cells}
        return render("suite", gate=self._gate, results=results, fields=fields, is_simulated=self._is_simulated)

    @property
    def _is_simulated(self) -> bool:
        return any(trial.review.exchange.simulated for trial in self._results.finished)


def run_suite(
    path: str | os.PathLike[str],
    labs: Lab | Sequence[Lab] = (),
    *,
    since: SuiteRun | str | os.PathLike[str] | None = None,
    concurrency: int = limits.BATCH_CONCURRENCY,
) -> SuiteRun:
    """Run the suite in a file, on its own models or on those of `labs`. Sampling settings are always the suite's.

    `since` is an earlier run, or a file that `schemalab test --json` wrote. An interrupt keeps what finished.
    """
    file = Path(path)
    text = read_file(file)
    try:
        suite = open_suite(text, file.parent)
    except SchemaLabError as error:
        raise SchemaLabError(f"{file}, {error}") from None
    chosen = [labs] if isinstance(labs, Lab) else labs
    if not chosen and not all(model.provider for model in suite.models or [Model()]):
        raise SchemaLabError("The suite names no `provider` for its models, so give it a lab to run on.")
    given = [_candidate(lab, suite.models) for lab in chosen]
    plan = suite.plan(given or candidates_for(suite.models, None, KEYRING))
    for note in (*suite.notes, *plan.warnings()):
        warnings.warn(note, stacklevel=2)
    results = follow_comparison(plan, concurrency, _marks_of(since))
    return SuiteRun(Gate(results, suite.threshold), file.stem)


def _candidate(lab: Lab, models: Sequence[Model]) -> Candidate:
    """A lab that is only a URL follows the suite's rules for its model, or those that all the suite's models share."""
    connection, target = lab._connection, lab._target
    alike = [each for each in models if each.model == target.model] or models
    if lab._guesses_provider and len({each.follows for each in alike}) == 1:
        provider = rules_at(connection, alike[0])
        connection, target = replace(connection, provider=provider), structs.replace(target, provider=provider)
    return Candidate(Client(connection), target)


def _marks_of(since: SuiteRun | str | os.PathLike[str] | None) -> list[Mark]:
    if since is None:
        return []
    return since._results.marks if isinstance(since, SuiteRun) else read_marks(read_file(Path(since)))
