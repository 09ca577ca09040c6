"""A comparison as HTML: a chart row for each cell, answers side by side, and failures."""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

from markupsafe import Markup

from components.shared.views.basics import (
    NOTHING,
    box,
    clip,
    duration,
    heading,
    join,
    quiet,
    row,
    sentence,
    stack,
    table,
    tag,
)
from schemalab.compare import tables
from schemalab.compare.plan import Cell
from schemalab.compare.rates import wilson
from schemalab.compare.results import Results, Trial
from schemalab.compare.run import Comparison
from schemalab.pricing import describe_dollars
from schemalab.text import jsontext
from schemalab.text.plural import count

_LEGEND = (
    "Whiskers are 95% Wilson intervals. The stronger part of a time is the wait for the first delta. "
    "Rejected requests, transport failures and unchecked answers enter no rate and no time."
)

_SIMULATED = tag("Simulated", "info")
_MEASURE = Markup('<span class="measure quiet">{}</span>')  # where the columns' titles are hidden
_TONES = {"valid": "good", "invalid": "bad", "rejected": "warn", "transport": "warn", "unchecked": "warn"}
_RIGHTNESS = {True: tag("Right", "good"), False: tag("Wrong", "bad"), None: NOTHING}
_FAILURE_TITLES = {
    "invalid": "Invalid answers",
    "rejected": "Rejected requests",
    "transport": "Transport failures",
    "unchecked": "Answers that were not checked",
}
_FAILURE_COLUMNS = ["Mode and model", "Cause", "Schema path", "Count", "Example"]
_MOST_FAILURES = 100
_LONGEST_ANSWER = 4000

_Record = dict[Hashable, Any]


def progress(comparison: Comparison) -> Markup:
    batch, total = comparison.batch, comparison.plan.requests
    slowed = f" Slowed down after {count(batch.rate_limits, 'rate limit')}." if batch.rate_limits else ""
    return stack(
        [quiet(f"{batch.finished} of {total} finished.{slowed}"), _meter("info", _bar(batch.finished / total))]
    )


def header(results: Results) -> Markup:
    judged = results.grid.has_expectations
    titles = ["Mode and model", "Valid answers", *["Right answers"] * judged, "Median time", "Mean tokens"]
    return _line(results, (Markup("<b>{}</b>").format(title) for title in titles), "titles quiet")


def legend(results: Results) -> Markup:
    right = "Right means valid, and with all that its case expects. " * results.grid.has_expectations
    return quiet(right + _LEGEND)


def rows(results: Results) -> dict[Cell, Markup]:
    rates = {_cell_of(rate): rate for rate in tables.pass_rates(tables.requests_table(results)).to_dict("records")}
    slowest = max((rate["median_seconds"] for rate in rates.values() if _has_answers(rate)), default=0) or 1
    drawn = {}
    for cell, _, simulated in results.grid.rows:
        rate = rates.get(cell)
        parts = [cell_name(cell, simulated)]
        if rate and _has_answers(rate):
            right = [_right(rate)] * results.grid.has_expectations
            parts += [_valid(rate), *right, _times(rate, slowest), _tokens(rate)]
        else:
            parts.append(
                row("No checked answers" if rate["unchecked"] else "No answers", *_set_apart(rate))
                if rate
                else quiet("Nothing has finished.")
            )
        drawn[cell] = _line(results, parts)
    return drawn


def side_by_side(trials: Sequence[Trial]) -> Markup:
    cards = join(map(_card, trials))
    return Markup('<div class="cards">{}</div>').format(cards) if cards else quiet("None of these requests finished.")


def failures(results: Results) -> Markup:
    records, parts = tables.failures_table(results).to_dict("records"), []
    for outcome, title in _FAILURE_TITLES.items():
        if own := [record for record in records if record["outcome"] == outcome]:
            parts += [heading(title), table(_FAILURE_COLUMNS, map(_failure, own[:_MOST_FAILURES]))]
            parts.append(quiet("The CSV has the rarer ones." if len(own) > _MOST_FAILURES else ""))
    return join(parts) or quiet("Nothing failed.")


def _cell_of(record: _Record) -> Cell:
    return Cell(*(record[name] for name in Cell._fields))


def _has_answers(rate: _Record) -> bool:
    return bool(rate["valid"] or rate["invalid"])


def cell_name(cell: Cell, simulated: bool) -> Markup:
    title = row(Markup("<b>{}</b>").format(cell.title), cell.endpoint, _SIMULATED if simulated else "")
    return Markup('<div class="name">{}{}</div>').format(title, quiet(f"{cell.model} · {cell.connection}"))


def _meter(tone: str, *marks: Markup) -> Markup:
    return Markup('<div class="meter {}">{}</div>').format(tone, join(marks))


def _bar(share: float) -> Markup:
    return Markup('<i style="width:{:.1%}"></i>').format(share) if share > 0 else NOTHING


def share(good: int, bad: int, *more: Markup) -> Markup:
    """A bar, with its interval as whiskers and in words."""
    low, high = wilson(good, good + bad)
    whisker = Markup('<b style="left:{:.1%};width:{:.1%}"></b>').format(low, high - low)
    counts = f"{good} of {good + bad} · {100 * low:.0f}–{high:.0%}"
    words = row(Markup("<b>{:.0%}</b>").format(good / (good + bad)), quiet(counts), *more)
    return stack([_meter("good", _bar(good / (good + bad)), whisker), words])


def _line(results: Results, parts: Iterable[Markup], classes: str = "") -> Markup:
    judged = "judged" * results.grid.has_expectations
    return Markup('<div class="cell {} {}">{}</div>').format(judged, classes, join(parts))


def _valid(rate: _Record) -> Markup:
    return share(rate["valid"], rate["invalid"], _MEASURE.format("valid"), *_set_apart(rate))


def _right(rate: _Record) -> Markup:
    if not (rate["right"] or rate["wrong"]):
        return quiet("No case that expects something was answered.")
    return share(rate["right"], rate["wrong"], _MEASURE.format("right"))


def _set_apart(rate: _Record) -> list[Markup]:
    words = {"rejected": f"{rate['rejected']} rejected", "transport": count(rate["transport"], "transport failure")}
    words["unchecked"] = f"{rate['unchecked']} not checked"
    return [tag(text, "warn") for outcome, text in words.items() if rate[outcome]]


def _times(rate: _Record, slowest: float) -> Markup:
    seconds, first = rate["median_seconds"], rate["median_first_delta"]
    wait = "" if math.isnan(first) else f"first delta {duration(first)}"
    return stack([_meter("info", _bar(seconds / slowest), _bar(first / slowest)), row(duration(seconds), quiet(wait))])


def _tokens(rate: _Record) -> Markup:
    means = {"in": rate["mean_input_tokens"], "out": rate["mean_output_tokens"]}
    tokens = ", ".join(f"{mean:,.0f} {way}" for way, mean in means.items() if not math.isnan(mean))
    cost = "" if math.isnan(rate["dollars"]) else f"{describe_dollars(rate['dollars'])} in all"
    return stack([quiet(tokens or "unknown"), quiet(cost)])


def _card(trial: Trial) -> Markup:
    verdict = trial.verdict
    is_one_value = verdict.parsed and verdict.kind != "fenced" and not verdict.choices
    answer = jsontext.pretty(verdict.value) if is_one_value else trial.answer
    faults = [f"{problem.pointer} {problem.message}" for problem in verdict.problems[:3] if verdict.parsed]
    parts = [
        cell_name(trial.slot.cell, trial.review.exchange.simulated),
        row(tag(trial.reason.title, _TONES[trial.outcome]), _RIGHTNESS[trial.right]),
        *map(quiet, [clip(trial.reason.detail, 500), *faults, *map(str, trial.mismatches[:3])]),
        Markup("<pre>{}</pre>").format(clip(answer, _LONGEST_ANSWER)),
    ]
    return box(stack(parts))


def _failure(record: _Record) -> list[object]:
    path = Markup("<code>{}</code>").format(record["schema_path"]) if record["schema_path"] else ""
    name = cell_name(_cell_of(record), record["simulated"])
    foreseen = (
        row(tag("Predicted by the doctor", "ignored"), sentence(record["predicted"])) if record["predicted"] else ""
    )
    return [name, record["cause"], path, record["requests"], join([clip(record["example"], 300), foreseen])]
