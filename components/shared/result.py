"""A request's result: live while it streams, then judged and explained."""

import streamlit as st
from markupsafe import Markup

from components.shared import inspector, keep_button, local_servers, state
from components.shared.views.answer import choice_view, figures, live_view, verdict_view
from components.shared.views.basics import NOTHING, box, join, notice, quiet, show, stack
from components.shared.views.findings import causes_view
from components.shared.views.tree import json_tree
from schemalab.history.precedent import is_refusal
from schemalab.session import actions, diagnosis
from schemalab.session.runs import Run
from schemalab.session.session import Session
from schemalab.session.visitor import Flight
from schemalab.verdict import Verdict


def live_result(scope: str, flight: Flight) -> None:
    job, slot = flight.job, st.empty()
    panel = inspector.inspector_panel(scope, "Inspect this exchange")
    details = panel.empty() if panel else None
    drawn: list[object] = [None]

    def draw() -> None:
        exchange = job.exchange()
        moment = (len(exchange.chunks), round(exchange.seconds * 2))  # in silence, only the clock moves
        if moment != drawn[0]:
            drawn[0] = moment
            show(live_view(job.reply(), exchange.seconds, exchange.simulated), into=slot)
            if details:
                show(inspector.live_inspection(job), into=details)

    state.watch(job, draw)


def result(session: Session, scope: str, review: Run, *, with_calls: bool = True, with_buttons: bool = True) -> None:
    """The verdict, why it came about, and the answer."""
    inputs = (review.exchange.id, with_calls)
    show(state.memo(f"result {scope}", inputs, lambda: _result_view(session, review, with_calls)))
    local_servers.sandbox_note(session, scope, review)
    if with_buttons and review.gave_a_turn:
        keep_button.button(session, scope, review)
        keep_button.outcome(session, review)
    if with_buttons and is_refusal(review):
        st.button(
            "Fix or shrink it in the Doctor",
            key=f"debug-{scope}",
            on_click=state.on_click(open_in_doctor, session, review),
            icon=":material/troubleshoot:",
        )


def open_in_doctor(session: Session, review: Run) -> None:
    actions.debug(session, review)
    state.go_to("doctor")


def _result_view(session: Session, review: Run, with_calls: bool) -> Markup:
    verdict = review.verdict
    measured = session.catalogue.measured(review.snapshot.server) if review.snapshot else ()
    predictions = diagnosis.predictions(review, measured)
    parts = [verdict_view(verdict, predictions), figures(review)]
    parts += [notice(review.blindness, "warn")] if review.blindness else []
    if review.snapshot and review.snapshot.compared and review.snapshot.compared.mode == "json_schema":
        parts.append(quiet("Judged as in its comparison, by the schema that every mode was held to."))
    if is_refusal(review):
        explained = diagnosis.explain_rejection(review, measured)
        parts.append(causes_view(explained.explanation, explained.lines, rejections_only=True))
    for number, (_, judged) in enumerate(review.choices, 1):
        drawn = choice_view(review, number, predictions, with_calls=with_calls or number > 1)
        parts += [drawn, *(_original_view(*each) for each in diagnosis.against_originals(review, judged))]
    return join(parts)


def _original_view(tool: str, original: Verdict) -> Markup:
    title = f"{original.title} against your original {f'schema of {tool}' if tool else 'schema'}"
    mapped = stack([quiet("Mapped back to the original shape:"), box(json_tree(original.value, original.problems))])
    return join([verdict_view(original, title=title), mapped if original.parsed else NOTHING])
