"""What to compare, how many requests that is, and the buttons that start and stop it."""

from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st
from markupsafe import Markup

from components.compare import case_editor
from components.shared import state
from components.shared.views.basics import NOTHING, join, notice, quiet, sentence, show
from components.shared.views.code import code
from schemalab import limits
from schemalab.compare import case_drafts, drafting
from schemalab.compare.case_drafts import Fault
from schemalab.compare.plan import MODES, USUAL_MODES, Plan
from schemalab.errors import SchemaLabError
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.plural import count

_MOST_WARNINGS = 3


def draw(session: Session) -> None:
    flagged = case_editor.draw(session)
    with st.container(gap="xsmall"):
        _grid(session)
    plan, remarks = None, NOTHING
    try:
        plan = drafting.plan_of(session)
        remarks = _remarks(plan)
    except SchemaLabError as error:
        # While it runs, a comparison spends the very budget that another would need.
        is_running = (latest := session.batches.get("compare")) and not latest.done
        if not is_running:
            remarks = notice(str(error), "bad")
    _buttons(session, plan)
    with st.container():
        if flagged:
            _flagged(session, flagged)
        if remarks:
            show(remarks)


def _grid(session: Session) -> None:
    draft, offered = session.workspace.compare, drafting.offered(session)

    def choose(names: list[str]) -> None:
        draft.candidates = [offered.get(name) or drafting.choice_of(session, name.strip()) for name in names]

    chosen = [drafting.name_of(session, choice) for choice in drafting.chosen(session)] if offered else []
    with st.container(horizontal=True):
        st.multiselect(
            "Models",
            list(offered),
            key=state.tie("compare-models", list(dict.fromkeys(chosen)), choose),
            accept_new_options=True,
            wrap=True,
            help="To add another connection's models, choose it in the sidebar. Those already chosen stay.",
        )
        key = state.tie_field("compare-repeats", draft, "repeats")
        st.number_input("Repeats", 1, limits.BATCH_REQUESTS, key=key, width=130)
    with st.container(horizontal=True):
        _choices("Endpoints", drafting.endpoints_offered(session), drafting.endpoints_of(session), draft, str)
        if draft.page == "output":
            _choices("Modes", list(MODES), draft.modes or USUAL_MODES, draft, MODES.__getitem__)


def _choices(
    title: str, options: Sequence[str], chosen: Sequence[str], draft: object, name: Callable[[Any], str]
) -> None:
    """The last one cannot be switched off."""

    def choose(values: list[str]) -> None:
        setattr(draft, title.lower(), [option for option in options if option in (values or chosen)])

    key = state.tie(f"compare-{title}", [option for option in options if option in chosen], choose)
    st.pills(title, options, selection_mode="multi", format_func=name, key=key, wrap=True)


def _buttons(session: Session, plan: Plan | None) -> None:
    batch = session.batches.get("compare")
    running = batch if batch and not batch.done else None
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            f"Send {count(plan.requests, 'request')}" if plan else "Send",
            key="primary-compare",
            type="primary",
            icon=":material/send:",
            on_click=state.on_send(_start, session, plan.requests if plan else 0),
            disabled=bool(running) or not plan or plan.requests > limits.BATCH_REQUESTS,
        )
        if running:
            st.button("Stop", key="stop-compare", on_click=running.stop, icon=":material/stop:")
            state.watch(running, lambda: None)  # it may end before its results are drawn, and Send must come back
        if plan:
            show(quiet(f"{_arithmetic(plan)}. {_estimate(plan)}"))
            _requests(plan)


def _flagged(session: Session, faults: dict[str, Fault]) -> None:
    first, *others = faults
    number = case_drafts.number_of(session.workspace.compare.table, first)
    more = f" The table flags {count(len(others), 'other case')} too." * bool(others)
    with st.container(horizontal=True, vertical_alignment="center"):
        show(notice(f"Case {number} is flagged. {faults[first].consequence}{more}", "warn"))
        if not case_editor.is_in_view(session, first):
            st.button(f"Show case {number}", on_click=state.on_click(case_editor.turn_to, session, first), size="small")


def _estimate(plan: Plan) -> str:
    if plan.requests > limits.BATCH_REQUESTS or all(each.client.connection.simulated for each in plan.cells.values()):
        return ""
    inputs = (_bodies_of(plan), plan.repeats, [client.connection.prices for client, _ in plan.cells.values()])
    return str(state.memo("compare estimate", inputs, plan.estimate) or "")


def _bodies_of(plan: Plan) -> object:
    """What its requests depend on, so that they are not all written out again on every click."""
    targets = [(cell, client.connection.base_url, target) for cell, (client, target) in plan.cells.items()]
    return plan.task, plan.cases, targets


def _start(session: Session, stated: int) -> None:
    """A click also delivers the text that was being typed, which may have changed the count on the button."""
    if (requests := drafting.plan_of(session).requests) > stated:
        state.tell(f"Not sent: with your last edit that is {count(requests, 'request')}. Press Send again.", "warn")
    else:
        drafting.start(session)


def _arithmetic(plan: Plan) -> str:
    factors = {
        "case": len(plan.cases),
        "model": len({(cell.connection, cell.model) for cell in plan.cells}),
        "endpoint": len({cell.endpoint for cell in plan.cells}),
        "mode": len({cell.mode for cell in plan.cells}),
        "repeat": plan.repeats,
    }
    unsent = f", less {plan.repeats * len(plan.omissions)} not sent" * bool(plan.omissions)
    return " × ".join(count(number, noun) for noun, number in factors.items()) + unsent


def _requests(plan: Plan) -> None:
    panel = st.popover("What is sent", key="compare-requests", on_change="rerun", size="small")
    if not panel.open:
        return
    with panel, st.container(width=560):
        cell = st.selectbox("For the first case, in", list(plan.cells), format_func=str, key="compare-request")
        encoded = plan.encode(cell)
        show(*map(quiet, encoded.notes), *(notice(f"Left behind: {lost}.", "warn") for lost in encoded.left_behind))
        show(code(jsontext.pretty(encoded.body)))


def _remarks(plan: Plan) -> Markup:
    if plan.requests > limits.BATCH_REQUESTS:
        limit = f"That is past the limit of {limits.BATCH_REQUESTS} requests for one comparison."
        return notice(f"{limit} Choose fewer repeats, modes or models.", "bad")
    expected = plan.expected_rejections()
    warning = Markup('<div class="notice warn"><b>Likely to be rejected:</b> {}<div class="quiet">{}</div></div>')
    remarks = [warning.format(str(cell), sentence(reason)) for cell, reason in list(expected.items())[:_MOST_WARNINGS]]
    if len(expected) > _MOST_WARNINGS:
        remarks.append(quiet(f"And {count(len(expected) - _MOST_WARNINGS, 'other row')} of the grid."))
    departures = state.memo("compare departures", _bodies_of(plan), plan.departures)
    remarks += (notice(departure, "warn") for departure in departures[:_MOST_WARNINGS])
    if len(departures) > _MOST_WARNINGS:
        remarks.append(quiet(f"And {count(len(departures) - _MOST_WARNINGS, 'other difference')}."))
    settings = plan.task.settings
    if plan.repeats > 1 and (settings.temperature == 0 or "seed" in settings.extra):
        remarks.append(quiet("With temperature 0 or a seed, repeats are near copies, so the intervals are too narrow."))
    return join(remarks)
