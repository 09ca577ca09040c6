"""A comparison's results as tables. Each has a `simulated` column."""

import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from statistics import NormalDist
from typing import get_args

import pandas as pd

from schemalab.compare.plan import Cell
from schemalab.compare.results import Outcome, Results, Trial
from schemalab.conversation.reply import Usage
from schemalab.doctor.predict import predicted
from schemalab.errors import SchemaLabError
from schemalab.schema.validation import Problem

_Z = NormalDist().inv_cdf(0.975)
_OUTCOMES = get_args(Outcome)
_FIGURES = {"first_delta": "Float64", "seconds": "Float64", "input_tokens": "Int64", "output_tokens": "Int64"}
_ABOUT_A_TRIAL = ("simulated", "prompt", "repeat", "outcome", "failures", "answer")


def wilson(valid: int, answers: int) -> tuple[float, float]:
    """The 95% Wilson score interval, which stays honest at 0%, at 100% and for few answers."""
    if not answers:
        return math.nan, math.nan
    centre, weight = valid + _Z**2 / 2, answers + _Z**2
    spread = _Z * math.sqrt(valid * (answers - valid) / answers + _Z**2 / 4)
    return (centre - spread) / weight if valid else 0.0, (centre + spread) / weight if valid < answers else 1.0


def requests_table(results: Results) -> pd.DataFrame:
    """A row for each finished request."""
    rows = []
    for trial in results.trials:
        slot, review, usage = trial.slot, trial.review, trial.review.reply.usage or Usage()
        failures = "; ".join(f"{cause} at {path}" if path else cause for path, cause in _failures(trial))
        about = (review.exchange.simulated, results.grid.prompts[slot.prompt], slot.repeat, trial.outcome)
        figures = (review.first_delta, review.exchange.seconds, usage.input_tokens, usage.output_tokens)
        rows.append((*slot.cell, *about, failures, trial.answer, *figures))
    return pd.DataFrame(rows, columns=[*Cell._fields, *_ABOUT_A_TRIAL, *_FIGURES]).astype(_FIGURES).round(4)


def pass_rates(results: pd.DataFrame, by: str | Sequence[str] = Cell._fields) -> pd.DataFrame:
    """Sum up the table of `Lab.compare`: for each group, the share of valid answers with its 95% interval.

    Rejected requests and transport failures are counted apart. They enter neither the share, the times nor the tokens.
    """
    keys = [by] if isinstance(by, str) else list(by)
    if lacking := [name for name in (*keys, "simulated", "outcome", *_FIGURES) if name not in results]:
        raise SchemaLabError(f"The table has no column {lacking[0]!r}.")
    figures = results[list(_FIGURES)].astype(float).where(results["outcome"].isin(["valid", "invalid"]))
    columns = {name: results["outcome"] == name for name in _OUTCOMES} | {name: figures[name] for name in _FIGURES}
    groups = results.assign(**columns).groupby(keys, sort=False, dropna=False)
    table = groups[list(_OUTCOMES)].sum()
    if "simulated" not in keys:
        table.insert(0, "simulated", groups["simulated"].any())
    answers = table["valid"] + table["invalid"]
    intervals = list(map(wilson, table["valid"], answers))
    table = table.assign(
        share=table["valid"] / answers, low=[low for low, _ in intervals], high=[high for _, high in intervals]
    )
    times = groups[["first_delta", "seconds"]].median().add_prefix("median_")
    tokens = groups[["input_tokens", "output_tokens"]].mean().add_prefix("mean_")
    return table.join([times, tokens]).round(4).reset_index()


def failures_table(results: Results) -> pd.DataFrame:
    """For each cell, how many requests failed at each schema path for each cause, commonest first.

    `predicted` is the doctor's finding that the broken rule would not be enforced there.
    """
    schema, findings_for = results.grid.output.schema, cache(results.grid.findings)
    counts: Counter[tuple[object, ...]] = Counter()
    examples: dict[tuple[object, ...], tuple[str, str]] = {}
    for trial in results.trials:
        for failure, problem in _failures(trial).items():
            key = (*trial.slot.cell, trial.review.exchange.simulated, trial.outcome, *failure)
            counts[key] += 1
            if key not in examples:
                findings = findings_for(trial.slot.cell) if problem.keyword else []
                cause = predicted(findings, schema, trial.verdict.value, [problem]).get(problem)
                examples[key] = f"{problem.pointer} {problem.message}".strip(), cause.message if cause else ""
    rows = [(*key, count, *examples[key]) for key, count in counts.most_common()]
    columns = [*Cell._fields, "simulated", "outcome", "schema_path", "cause", "requests", "example", "predicted"]
    return pd.DataFrame(rows, columns=columns)


def _failures(trial: Trial) -> dict[tuple[str, str], Problem]:
    """By schema path and cause. A rule that one answer breaks many times counts once."""
    verdict, failures = trial.verdict, {}
    if trial.outcome != "valid" and verdict.kind != "invalid":
        failures["", f"HTTP {verdict.status}" if verdict.status else verdict.title] = Problem(
            "", "", "", verdict.detail
        )
    for problem in verdict.problems if verdict.parsed else ():
        failures.setdefault((problem.schema_pointer, problem.keyword), problem)
    return failures
