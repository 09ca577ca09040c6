"""A comparison's results: live while it runs, then to look through."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.compare import charts as views
from components.compare import rightness
from components.shared import inspector, state
from components.shared.staleness import stale_label
from components.shared.views.answer import choice_view, figures, verdict_view
from components.shared.views.basics import clip, notice, quiet, show
from schemalab.compare import drafting, saving, tables
from schemalab.compare.changes import Change
from schemalab.compare.plan import Cell
from schemalab.compare.results import Results, Trial
from schemalab.compare.run import Comparison
from schemalab.session import comparison_note
from schemalab.session.basis import Basis
from schemalab.session.session import Session
from schemalab.text import spreadsheet

_MISMATCHES_A_PAGE = 10


def draw(session: Session) -> None:
    comparison, store = drafting.latest(session), session.store
    if comparison:
        latest: tuple[Results, Basis] | None = comparison.results, comparison.basis
    else:
        name = comparison_note.name_for(session.workspace.compare)
        latest = state.memo("saved comparison", store.note(name), lambda: saving.load(store, name))
    if latest is None:
        show(notice("Press Send. Every answer is judged by the same schema, however it was asked for."))
        return
    results, basis = latest
    stale_label(basis.staleness(drafting.basis_now(session), "this comparison"))
    if comparison and not comparison.done:
        _live(comparison)
    else:
        with st.container(gap="xsmall"):
            _finished(session, results)


def _live(running: Comparison) -> None:
    slot, drawn = st.empty(), [-1]

    def redraw() -> None:
        if drawn[0] != (finished := len(running.results.finished)):
            drawn[0] = finished
            show(
                views.progress(running), views.header(running.results), *views.rows(running.results).values(), into=slot
            )

    state.watch(running, redraw)


def _finished(session: Session, results: Results) -> None:
    judged, changes = results.grid.has_expectations, state.memo("compare changes", results, lambda: results.changes)
    offered = ["Pass rates", *["Fields", "Mismatches"] * judged, *["Changes"] * bool(changes)]
    offered += ["Answers", "Failures", "Exchanges"]
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        key = _kept_among("compare-view", offered)
        view = st.segmented_control("View", offered, required=True, key=key, label_visibility="collapsed")
        _downloads(session, results, has_changes=bool(changes))
    if results.cut_short:
        show(notice(results.cut_short, "warn"))
    match view:
        case "Pass rates":
            _chart(results, changes)
        case "Fields":
            show(state.memo("compare fields", results, lambda: rightness.fields(results)))
        case "Mismatches":
            _mismatches(results)
        case "Changes":
            show(rightness.changes(results, changes))
        case "Answers":
            show(views.side_by_side(_one_round(results)))
        case "Failures":
            show(state.memo("compare failures", results, lambda: views.failures(results)))
        case _:
            _exchanges(results)


def _downloads(session: Session, results: Results, *, has_changes: bool) -> None:
    def as_csv(table: Callable[[Results], pd.DataFrame]) -> bytes:
        return session.visitor.keyring.hide(spreadsheet.to_csv(table(results)), ("content",))

    panel = st.popover("Download", key="compare-downloads", on_change="rerun", size="small")
    if not panel.open:
        return
    files: dict[str, Callable[[Results], pd.DataFrame]] = {
        "Requests": tables.requests_table,
        "Pass rates": lambda results: tables.pass_rates(tables.requests_table(results)),
        "Failures": tables.failures_table,
    }
    if results.grid.has_expectations:
        files |= {"Fields": tables.fields_table, "Mismatches": tables.mismatches_table}
    if has_changes:
        files["Changes"] = tables.changes_table
    label = "-simulated" if any(trial.review.exchange.simulated for trial in results.trials) else ""
    for title, table in files.items():
        name, data = f"{title.lower().replace(' ', '-')}{label}.csv", partial(as_csv, table)
        panel.download_button(f"{title} CSV", data, name, "text/csv", on_click="ignore", size="small", width="stretch")


def _chart(results: Results, changes: list[Change]) -> None:
    rows, cost = state.memo("compare rows", results, lambda: (views.rows(results), results.cost))
    with st.container(key="compare-header"):
        show(views.header(results))
    for index, (cell, row) in enumerate(rows.items()):
        _openable(str(index), row, cell)
    total = f"The answers cost {cost}." if cost else ""
    show(quiet(f"{rightness.summary(changes)} {total}".strip()), views.legend(results))


def _mismatches(results: Results) -> None:
    wrong = state.memo("compare wrong", results, lambda: [each for each in results.trials if each.right is False])
    pages, values = -(-len(wrong) // _MISMATCHES_A_PAGE), state.screen().values
    page = values["compare-wrong-page"] = max(1, min(values.get("compare-wrong-page", 1), pages))
    for index, trial in list(enumerate(wrong))[(page - 1) * _MISMATCHES_A_PAGE : page * _MISMATCHES_A_PAGE]:
        _openable(f"wrong-{index}", rightness.wrong_answer(trial), trial.slot.cell, _name_of(trial))
    if pages > 1:
        st.pagination(pages, key=state.kept("compare-wrong-page", 1))
    if not wrong:
        show(quiet("No answer was wrong. Requests that got no answer, or were not checked, are under Failures."))


def _openable(key: str, row: Markup, cell: Cell, exchange: str = "") -> None:
    opened = {"compare-view": "Exchanges", "compare-cell": str(cell), "compare-exchange": exchange}
    with st.container(horizontal=True, vertical_alignment="center", key=f"compare-row-{key}"):
        show(row)
        click = state.on_click(state.screen().values.update, opened)
        st.button("Inspect", key=f"compare-open-{key}", on_click=click, size="small")


def _kept_among(key: str, options: list[str]) -> str:
    """The key for a choice that outlives the comparison that offered it."""
    values = state.screen().values
    if values.get(key) not in options:
        values[key] = options[0]
    return state.kept(key, options[0])


def _pick(title: str, options: list[str], width: int) -> int:
    return options.index(
        st.selectbox(title, options, key=_kept_among(f"compare-{title.lower()}", options), width=width)
    )


def _name_of(trial: Trial) -> str:
    title = "Valid but wrong" if trial.verdict.valid and trial.right is False else trial.reason.title
    return f"{title}: case {trial.slot.case + 1}, repeat {trial.slot.repeat}"


def _one_round(results: Results) -> list[Trial]:
    grid = results.grid
    with st.container(horizontal=True):
        prompt = _pick("Case", [f"{n}. {clip(case.label, 200)}" for n, case in enumerate(grid.cases, 1)], 560)
        repeat = _pick("Repeat", [str(number + 1) for number in range(grid.repeats)], 110) + 1
    return [trial for trial in results.trials if (trial.slot.case, trial.slot.repeat) == (prompt, repeat)]


def _exchanges(results: Results) -> None:
    cells = results.grid.cells
    with st.container(horizontal=True):
        cell = cells[_pick("Cell", [str(cell) for cell in cells], 480)]
        trials = sorted((each for each in results.trials if each.slot.cell == cell), key=lambda each: each.passed)
        trial = trials[_pick("Exchange", list(map(_name_of, trials)), 400)] if trials else None
    if trial is None:
        show(quiet("No request of this cell finished."))
        return
    left, right = st.columns(2, gap="medium")
    with left:
        choices = (choice_view(trial.review, number) for number, _ in enumerate(trial.review.choices, 1))
        show(verdict_view(trial.verdict), rightness.against_case(trial), figures(trial.review), *choices)
    with right:
        inspector.inspect("compare", trial.review)
