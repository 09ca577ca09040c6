"""Answers against what their cases expect, as HTML: field by field, each mismatch, and the changes since last time."""

from collections import Counter
from collections.abc import Sequence

from markupsafe import Markup

from components.compare.charts import cell_name, share
from components.shared.views.basics import NOTHING, clip, join, notice, quiet, row, stack, table, tag
from schemalab.compare import tables
from schemalab.compare.changes import Change
from schemalab.compare.plan import Cell
from schemalab.compare.results import Results, Trial
from schemalab.text.plural import count

_MOST_ROWS = 100
_MOST_MISMATCHES = 20  # of one answer
_CODE = Markup("<code>{}</code>")
_DIRECTIONS = {"better": tag("Better", "good"), "worse": tag("Worse", "bad")}
_MORE_IN_CSV = "The CSV has the rest."


def fields(results: Results) -> Markup:
    """A row for each field, the weakest first, and a column for each cell."""
    scores = tables.fields_table(results)
    if scores.empty:
        return quiet("No case that expects something was answered.")
    names = scores.groupby("field", sort=False)["share"].min().sort_values(kind="stable").index
    found = {
        (Cell(*(score[name] for name in Cell._fields)), score["field"]): share(score["right"], score["wrong"])
        for score in scores[scores["field"].isin(names[:_MOST_ROWS])].to_dict("records")
    }
    grid = results.grid.rows
    header = ["Field", *(cell_name(cell, simulated) for cell, _, simulated in grid)]
    rows = ([_CODE.format(name), *(found.get((each.cell, name), "") for each in grid)] for name in names[:_MOST_ROWS])
    legend = "Of the answers whose case names the field, those that had it right, even if they were invalid otherwise."
    wide = Markup('<div class="by-field">{}</div>').format(table(header, rows))
    return join([wide, quiet(f"{legend} {_MORE_IN_CSV * (len(names) > _MOST_ROWS)}")])


def wrong_answer(trial: Trial) -> Markup:
    slot = trial.slot
    title = row(
        Markup("<b>{}. {}</b>").format(slot.case + 1, clip(trial.case.label, 160)),
        NOTHING if trial.verdict.valid else tag(trial.verdict.title, "bad"),
        quiet(f"{slot.cell} · repeat {slot.repeat}"),
    )
    return stack([title, _mismatches(trial) or quiet("It has what is expected, but an invalid answer is never right.")])


def against_case(trial: Trial) -> Markup:
    if trial.reason is not trial.verdict:
        return notice(trial.reason.detail, "warn")
    return notice("It has all that its case expects.", "good") if trial.right else _mismatches(trial)


def _mismatches(trial: Trial) -> Markup:
    if not trial.mismatches:
        return NOTHING
    rows = (
        [_CODE.format(text) for text in (each.field, *each.texts())] for each in trial.mismatches[:_MOST_MISMATCHES]
    )
    listed = Markup('<div class="mismatches">{}</div>').format(table(["Field", "Expected", "Got"], rows))
    return join([listed, quiet(_MORE_IN_CSV * (len(trial.mismatches) > _MOST_MISMATCHES))])


def summary(found: Sequence[Change]) -> str:
    counts = Counter(change.direction for change in found)
    moved = [f"{count(counts[way], 'result')} got {way}" for way in _DIRECTIONS if counts[way]]
    return f"Since the run before, {' and '.join(moved) or 'no case got better or worse'}." if found else ""


def changes(results: Results, found: Sequence[Change]) -> Markup:
    simulated = {each.cell: each.simulated for each in results.grid.rows}
    moved = [change for change in found if change.direction != "same"]
    rows = (
        [
            _DIRECTIONS[change.direction],
            row(clip(change.case.label, 160), tag("edited since") if change.edited else ""),
            cell_name(change.cell, simulated[change.cell]),
            change.before,
            change.now,
        ]
        for change in moved[:_MOST_ROWS]
    )
    listed = table(["Change", "Case", "Mode and model", "Passed before", "Passed now"], rows) if moved else NOTHING
    caution = "With few repeats, a small change may be chance." if moved else ""
    return join([quiet(f"{summary(found)} {caution} {_MORE_IN_CSV * (len(moved) > _MOST_ROWS)}"), listed])
