"""A comparison's results: live while it runs, then to look through."""

from collections.abc import Callable
from functools import partial

import pandas as pd
import streamlit as st
from markupsafe import Markup

from components.compare import charts as views
from components.shared import inspector, state
from components.shared.staleness import stale_label
from components.shared.views.answer import choice_view, figures, verdict_view
from components.shared.views.basics import clip, notice, quiet, show
from schemalab.compare import drafting, saving, tables
from schemalab.compare.plan import Cell
from schemalab.compare.results import Results, Trial
from schemalab.compare.run import Comparison
from schemalab.session import comparison_note
from schemalab.session.basis import Basis
from schemalab.session.session import Session
from schemalab.text import spreadsheet

_VIEWS = ["Pass rates", "Answers", "Failures", "Exchanges"]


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
            show(views.progress(running), views.HEADER, *views.rows(running.results).values(), into=slot)

    state.watch(running, redraw)


def _finished(session: Session, results: Results) -> None:
    with st.container(horizontal=True, vertical_alignment="center", horizontal_alignment="distribute"):
        key = state.kept("compare-view", _VIEWS[0])
        view = st.segmented_control("View", _VIEWS, required=True, key=key, label_visibility="collapsed")
        _downloads(session, results)
    if results.cut_short:
        show(notice(results.cut_short, "warn"))
    if view == "Pass rates":
        _chart(state.memo("compare rows", results, lambda: views.rows(results)))
    elif view == "Answers":
        show(views.side_by_side(_one_round(results)))
    elif view == "Failures":
        show(state.memo("compare failures", results, lambda: views.failures(results)))
    else:
        _exchanges(results)


def _downloads(session: Session, results: Results) -> None:
    def as_csv(table: Callable[[], pd.DataFrame]) -> bytes:
        return session.visitor.keyring.hide(spreadsheet.to_csv(table()), ("content",))

    files = {
        "Requests": lambda: tables.requests_table(results),
        "Pass rates": lambda: tables.pass_rates(tables.requests_table(results)),
        "Failures": lambda: tables.failures_table(results),
    }
    label = "-simulated" if any(trial.review.exchange.simulated for trial in results.trials) else ""
    with st.container(horizontal=True, width="content", gap="xsmall"):
        for title, table in files.items():
            name = f"{title.lower().replace(' ', '-')}{label}.csv"
            data = partial(as_csv, table)
            st.download_button(f"{title} CSV", data, name, "text/csv", on_click="ignore", size="small")


def _chart(rows: dict[Cell, Markup]) -> None:
    with st.container(key="compare-header"):
        show(views.HEADER)
    for index, (cell, row) in enumerate(rows.items()):
        with st.container(horizontal=True, vertical_alignment="center", key=f"compare-row-{index}"):
            show(row)
            st.button("Inspect", key=f"compare-open-{index}", on_click=state.on_click(_open, cell), size="small")
    show(quiet(views.LEGEND))


def _open(cell: Cell) -> None:
    state.screen().values |= {"compare-view": "Exchanges", "compare-cell": str(cell)}


def _pick(title: str, options: list[str], width: int) -> int:
    """The index of a choice that outlives the comparison that offered it."""
    values, key = state.screen().values, f"compare-{title.lower()}"
    if values.get(key) not in options:
        values[key] = options[0]
    return options.index(st.selectbox(title, options, key=state.kept(key, options[0]), width=width))


def _one_round(results: Results) -> list[Trial]:
    grid = results.grid
    with st.container(horizontal=True):
        prompt = _pick("Prompt", [f"{n}. {clip(case.label, 200)}" for n, case in enumerate(grid.cases, 1)], 560)
        repeat = _pick("Repeat", [str(number + 1) for number in range(grid.repeats)], 110) + 1
    return [trial for trial in results.trials if (trial.slot.case, trial.slot.repeat) == (prompt, repeat)]


def _exchanges(results: Results) -> None:
    cells = results.grid.cells
    with st.container(horizontal=True):
        cell = cells[_pick("Cell", [str(cell) for cell in cells], 480)]
        trials = sorted((each for each in results.trials if each.slot.cell == cell), key=lambda t: t.verdict.valid)
        names = [f"{each.verdict.title}: prompt {each.slot.case + 1}, repeat {each.slot.repeat}" for each in trials]
        trial = trials[_pick("Exchange", names, 400)] if trials else None
    if trial is None:
        show(quiet("No request of this cell finished."))
        return
    left, right = st.columns(2, gap="medium")
    with left:
        choices = (choice_view(trial.review, number) for number, _ in enumerate(trial.review.choices, 1))
        show(verdict_view(trial.verdict), figures(trial.review), *choices)
    with right:
        inspector.inspect("compare", trial.review)
