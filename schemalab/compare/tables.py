"""A comparison's results as tables. Each has a `simulated` column."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from typing import get_args

import pandas as pd

from schemalab.compare.plan import Cell
from schemalab.compare.rates import field_rates, wilson
from schemalab.compare.results import Outcome, Results, Trial
from schemalab.conversation.reply import Usage
from schemalab.doctor.predict import predicted
from schemalab.errors import SchemaLabError
from schemalab.schema.validation import Problem

_LONGEST_VALUE = 32_000  # a spreadsheet's cell holds no more
_OUTCOMES = get_args(Outcome)
_FIGURES = {"first_delta": "Float64", "seconds": "Float64", "input_tokens": "Int64", "output_tokens": "Int64"}
_ABOUT_A_TRIAL = ("simulated", "prompt", "repeat", "outcome", "failures", "answer")
_ABOUT_ITS_CASE = ("case", "right", "mismatches", "mode_sent", "dollars")


def requests_table(results: Results) -> pd.DataFrame:
    """A row for each finished request."""
    rows = []
    for trial in results.trials:
        slot, review, usage = trial.slot, trial.review, trial.review.reply.usage or Usage()
        failures = "; ".join(f"{cause} at {path}" if path else cause for path, cause in _failures(trial))
        about = (review.exchange.simulated, trial.case.prompt, slot.repeat, trial.outcome)
        figures = (review.first_delta, review.exchange.seconds, usage.input_tokens, usage.output_tokens)
        judged = (trial.case.label, trial.right, "; ".join(map(str, trial.mismatches)), slot.cell.mode_sent)
        rows.append((*slot.cell, *about, failures, trial.answer, *figures, *judged, trial.cost and trial.cost.dollars))
    table = pd.DataFrame(rows, columns=[*Cell._fields, *_ABOUT_A_TRIAL, *_FIGURES, *_ABOUT_ITS_CASE])
    return table.astype(_FIGURES | {"right": "boolean", "dollars": "Float64"}).round(dict.fromkeys(_FIGURES, 4))


def pass_rates(results: pd.DataFrame, by: str | Sequence[str] = Cell._fields) -> pd.DataFrame:
    """Sum up the table of `Lab.compare`: for each group, the shares of valid and right answers, with intervals.

    Rejected requests, transport failures and unchecked answers are counted apart, and enter no share, time or tokens.
    """
    keys = [by] if isinstance(by, str) else list(by)
    if lacking := [name for name in (*keys, "simulated", "outcome", *_FIGURES) if name not in results]:
        raise SchemaLabError(f"The table has no column {lacking[0]!r}.")
    figures = results[list(_FIGURES)].astype(float).where(results["outcome"].isin(["valid", "invalid"]))
    columns = {name: results["outcome"] == name for name in _OUTCOMES} | {name: figures[name] for name in _FIGURES}
    right = results.reindex(columns=["right"])["right"].astype("boolean")
    columns |= {"is_right": right.fillna(False).astype(bool), "is_wrong": ~right.fillna(True).astype(bool)}
    groups = results.assign(**columns).groupby(keys, sort=False, dropna=False)
    table = groups[list(_OUTCOMES)].sum()
    if "simulated" not in keys:
        table.insert(0, "simulated", groups["simulated"].any())
    table = table.join(_shares(table["valid"], table["invalid"]))
    judged = groups[["is_right", "is_wrong"]].sum().set_axis(["right", "wrong"], axis="columns")
    judged = judged.join(_shares(judged["right"], judged["wrong"]).add_prefix("right_"))
    times = groups[["first_delta", "seconds"]].median().add_prefix("median_")
    tokens = groups[["input_tokens", "output_tokens"]].mean().add_prefix("mean_")
    table = table.join([times, tokens, judged.drop(columns=keys, errors="ignore")]).round(4)
    if "mode" in keys and "mode_sent" in results and "mode_sent" not in keys:
        table["mode_sent"] = groups["mode_sent"].first()
    if "dollars" in results:
        table["dollars"] = groups["dollars"].sum(min_count=1).astype(float)
    table["unchecked"] = table.pop("unchecked")  # last, so that the older columns keep their places
    return table.reset_index()


def _shares(good: "pd.Series[int]", bad: "pd.Series[int]") -> pd.DataFrame:
    intervals = pd.DataFrame(map(wilson, good, good + bad), good.index, ["low", "high"], float)
    return intervals.assign(share=good / (good + bad))[["share", "low", "high"]]


def fields_table(results: Results) -> pd.DataFrame:
    """For each cell and expected field, how many answers had it right, with the 95% interval."""
    rows = []
    for cell in results.grid.cells:
        trials = results.trials_of(cell)
        about = (*cell, any(trial.review.exchange.simulated for trial in trials))
        rows += [(*about, name, right, total - right) for name, (right, total) in field_rates(trials).items()]
    table = pd.DataFrame(rows, columns=[*Cell._fields, "simulated", "field", "right", "wrong"])
    return table.join(_shares(table["right"], table["wrong"])).round(4)


def mismatches_table(results: Results) -> pd.DataFrame:
    """A row for each mismatch. `expected` and `got` are JSON, and `got` is "nothing" for a missing field."""
    rows = []
    for trial in results.trials:
        about = (*trial.slot.cell, trial.review.exchange.simulated, trial.case.label, trial.slot.repeat)
        rows += [(*about, each.field, *each.texts(_LONGEST_VALUE)) for each in trial.mismatches]
    return pd.DataFrame(rows, columns=[*Cell._fields, "simulated", "case", "repeat", "field", "expected", "got"])


def changes_table(results: Results) -> pd.DataFrame:
    """A row for each case and cell that got better or worse since the earlier run, the worst first."""
    simulated = {row.cell: row.simulated for row in results.grid.rows}
    rows = [
        (*each.cell, simulated[each.cell], each.case.label, each.direction, *each.before, *each.now, each.edited)
        for each in results.changes
        if each.direction != "same"
    ]
    scores = ("passed_before", "requests_before", "passed", "requests")
    return pd.DataFrame(rows, columns=[*Cell._fields, "simulated", "case", "change", *scores, "edited"])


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
    verdict, failures = trial.reason, {}
    if trial.outcome != "valid" and verdict.kind != "invalid":
        failures["", f"HTTP {verdict.status}" if verdict.status else verdict.title] = Problem(
            "", "", "", verdict.detail
        )
    for problem in verdict.problems if verdict.parsed else ():
        failures.setdefault((problem.schema_pointer, problem.keyword), problem)
    return failures
