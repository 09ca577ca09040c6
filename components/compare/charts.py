"""A comparison as HTML: a chart row for each cell, answers side by side, and failures."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

from markupsafe import Markup

from components.shared.views.basics import (
    NOTHING,
    box,
    clip,
    count,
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
from schemalab.compare.results import Results, Trial
from schemalab.compare.run import Comparison
from schemalab.text import jsontext

STYLE = Markup("""<style>
[class*="st-key-compare-row-"] { flex-wrap: nowrap !important; border-top: 1px solid #8084954d; padding-top: .4rem; }
[class*="st-key-compare-row-"] > :first-child { flex: 1 1 0; min-width: 0; }
[class*="st-key-compare-open-"] { flex: 0 0 4.5rem !important; }
/* Else the field loses a line as it loses focus, and Send moves from under the click. */
.st-key-compare-models input { min-width: 3rem !important; }
.st-key-compare-header { padding-right: 5.5rem; }
.sl .cell { display: grid; grid-template-columns: 5fr 6fr 4fr 2fr; gap: .2rem 1.4rem; align-items: center; }
.sl .meter { position: relative; height: .9rem; border-radius: 2px; background: rgba(128, 132, 149, .16); }
.sl .meter i { position: absolute; height: 100%; border-radius: 2px; background: var(--tone); opacity: .55; }
.sl .meter b { position: absolute; top: 15%; height: 70%; border: solid currentColor; border-width: 0 2px;
  background: linear-gradient(currentColor, currentColor) center / 100% 2px no-repeat; }
.sl td > .name { min-width: min(15rem, 22vw); }
.sl .cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(15rem, 1fr)); gap: .6rem; }
@media (max-width: 1000px) {
  .sl .cell { grid-template-columns: minmax(0, 1fr); }
  .sl .cell.titles { display: none; }
}
</style>""")
HEADER = Markup(
    '<div class="cell titles quiet"><b>Mode and model</b><b>Valid answers</b><b>Median time</b><b>Mean tokens</b></div>'
)
LEGEND = (
    "Whiskers are 95% Wilson intervals. The stronger part of a time is the wait for the first delta. "
    "Rejected requests and transport failures enter no rate and no time."
)

_SIMULATED = tag("Simulated", "info")
_TONES = {"valid": "good", "invalid": "bad", "rejected": "warn", "transport": "warn"}
_FAILURE_TITLES = {"invalid": "Invalid answers", "rejected": "Rejected requests", "transport": "Transport failures"}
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


def rows(results: Results) -> dict[Cell, Markup]:
    rates = {_cell_of(rate): rate for rate in tables.pass_rates(tables.requests_table(results)).to_dict("records")}
    slowest = max((rate["median_seconds"] for rate in rates.values() if _has_answers(rate)), default=0) or 1
    drawn = {}
    for cell, _, simulated in results.grid.rows:
        rate = rates.get(cell)
        parts = [_name(cell, simulated)]
        if rate and _has_answers(rate):
            parts += [_share(rate), _times(rate, slowest), _tokens(rate)]
        else:
            parts.append(row("No answers", *_set_apart(rate)) if rate else quiet("Nothing has finished."))
        drawn[cell] = Markup('<div class="cell">{}</div>').format(join(parts))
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


def _name(cell: Cell, simulated: bool) -> Markup:
    title = row(Markup("<b>{}</b>").format(cell.title), cell.endpoint, _SIMULATED if simulated else "")
    return Markup('<div class="name">{}{}</div>').format(title, quiet(f"{cell.model} · {cell.connection}"))


def _meter(tone: str, *marks: Markup) -> Markup:
    return Markup('<div class="meter {}">{}</div>').format(tone, join(marks))


def _bar(share: float) -> Markup:
    return Markup('<i style="width:{:.1%}"></i>').format(share) if share > 0 else NOTHING


def _share(rate: _Record) -> Markup:
    low, high = rate["low"], rate["high"]
    whisker = Markup('<b style="left:{:.1%};width:{:.1%}"></b>').format(low, high - low)
    counts = f"{rate['valid']} of {rate['valid'] + rate['invalid']} · {100 * low:.0f}–{high:.0%}"
    words = row(Markup("<b>{:.0%}</b>").format(rate["share"]), quiet(counts), *_set_apart(rate))
    return stack([_meter("good", _bar(rate["share"]), whisker), words])


def _set_apart(rate: _Record) -> list[Markup]:
    words = {"rejected": f"{rate['rejected']} rejected", "transport": count(rate["transport"], "transport failure")}
    return [tag(text, "warn") for outcome, text in words.items() if rate[outcome]]


def _times(rate: _Record, slowest: float) -> Markup:
    seconds, first = rate["median_seconds"], rate["median_first_delta"]
    wait = "" if math.isnan(first) else f"first delta {duration(first)}"
    return stack([_meter("info", _bar(seconds / slowest), _bar(first / slowest)), row(duration(seconds), quiet(wait))])


def _tokens(rate: _Record) -> Markup:
    means = {"in": rate["mean_input_tokens"], "out": rate["mean_output_tokens"]}
    return quiet(", ".join(f"{mean:,.0f} {way}" for way, mean in means.items() if not math.isnan(mean)) or "unknown")


def _card(trial: Trial) -> Markup:
    verdict = trial.verdict
    is_one_value = verdict.parsed and verdict.kind != "fenced" and not verdict.choices
    answer = jsontext.pretty(verdict.value) if is_one_value else trial.answer
    faults = [f"{problem.pointer} {problem.message}" for problem in verdict.problems[:3] if verdict.parsed]
    parts = [
        _name(trial.slot.cell, trial.review.exchange.simulated),
        row(tag(verdict.title, _TONES[trial.outcome])),
        *map(quiet, [clip(verdict.detail, 500), *faults]),
        Markup("<pre>{}</pre>").format(clip(answer, _LONGEST_ANSWER)),
    ]
    return box(stack(parts))


def _failure(record: _Record) -> list[object]:
    path = Markup("<code>{}</code>").format(record["schema_path"]) if record["schema_path"] else ""
    name = _name(_cell_of(record), record["simulated"])
    foreseen = (
        row(tag("Predicted by the doctor", "ignored"), sentence(record["predicted"])) if record["predicted"] else ""
    )
    return [name, record["cause"], path, record["requests"], join([clip(record["example"], 300), foreseen])]
