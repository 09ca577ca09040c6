"""One exchange in detail: its stream, its request, its raw reply and its headers."""

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from components.shared import state
from components.shared.downloading import download_whole
from components.shared.views.answer import partial_json
from components.shared.views.basics import (
    NOTHING,
    box,
    clip,
    duration,
    heading,
    join,
    notice,
    preformatted,
    quiet,
    show,
    table,
)
from components.shared.views.code import code
from components.shared.views.timeline import latest_events, timeline_chart
from schemalab import wire
from schemalab.client.job import Job
from schemalab.conversation.task import Task
from schemalab.history.review import Review
from schemalab.text import jsontext
from schemalab.wire.timeline import Timeline, describe_step

_VIEWS = ["Stream", "Request", "Raw reply", "Headers"]
_EVENTS_A_PAGE = 100


def inspector(scope: str, review: Review, title: str = "Inspect this exchange") -> None:
    if panel := inspector_panel(scope, title):
        with panel:
            inspect(scope, review)


def inspector_panel(scope: str, title: str) -> DeltaGenerator | None:
    """The fold, if it is open. It stays open from the live stream to the finished one."""
    panel = st.expander(title, key=state.kept(f"inspector-{scope}", False), on_change="rerun")
    return panel if panel.open else None


def live_inspection(job: Job) -> Markup:
    exchange = job.exchange()
    timeline = state.memo("live timeline", job.id, Timeline).update(exchange)
    return join([timeline_chart(timeline, exchange.seconds), latest_events(timeline)])


def inspect(scope: str, review: Review) -> None:
    exchange = review.exchange
    key = state.kept(f"inspector-view-{scope}", _VIEWS[0])
    view = st.segmented_control("View", _VIEWS, required=True, key=key, label_visibility="collapsed", size="small")
    if view == "Stream":
        timeline = state.memo("timeline", exchange.id, lambda: Timeline().update(exchange))
        stream_inspector(f"{scope}-{exchange.id}", timeline, review.composed.task, exchange.seconds)
    elif view == "Request":
        show(quiet(f"POST {exchange.url}"))
        show(code(jsontext.pretty(review.body)))
        download_whole("Download the request", exchange.request, "request.json", f"request-{scope}")
    elif view == "Raw reply":
        show(code(wire.readable_body(exchange.response[:1_000_000]) or "Nothing arrived.", "text"))
        st.download_button("Download the reply", lambda: exchange.response, "reply.txt", key=f"reply-{scope}")
    else:
        status = f"Response headers, HTTP {exchange.status}" if exchange.status else "No response"
        show(
            heading("Request headers"),
            table(["Name", "Value"], exchange.request_headers),
            heading(status),
            table(["Name", "Value"], exchange.response_headers),
        )


def stream_inspector(name: str, timeline: Timeline, task: Task, seconds: float) -> None:
    total = len(timeline.steps)
    if not total:
        show(quiet("Nothing arrived."))
        return
    chart, fault = state.memo("stream", name, lambda: (timeline_chart(timeline, seconds), timeline.first_invalid(task)))
    show(chart, notice(f"First invalid at event {fault[0] + 1}. {fault[1]}", "bad") if fault else NOTHING)
    position = st.slider("Replay to event", 1, total, total, key=f"replay-{name}") if total > 1 else 1
    step = timeline.steps[position - 1]
    so_far = [
        Markup('<div class="quiet">{}</div>{}').format(
            phase.label, partial_json(phase.text_at(position - 1), live=True)
        )
        for phase in timeline.phases
        if phase.steps[0] < position
    ]
    moment = f" at {duration(step.seconds)}" if seconds else ""
    standing = " · the answer is invalid by now" if fault and fault[0] < position else ""
    show(
        quiet(f"Event {position:,} of {total:,}{moment}: {describe_step(step)}{standing}"),
        box(join(so_far[-8:]) or quiet("Nothing of the answer has arrived yet."), live=True),
        box(preformatted(clip(step.text, 4000))),
    )
    _event_table(timeline, position, is_timed=seconds > 0)


def _event_table(timeline: Timeline, position: int, is_timed: bool) -> None:
    """The page of events that the slider is in, so that a long stream costs no more than a short one."""
    first = (position - 1) // _EVENTS_A_PAGE * _EVENTS_A_PAGE
    steps = timeline.steps[first : first + _EVENTS_A_PAGE]
    rows = (
        (
            number,
            duration(step.seconds) if is_timed else "",
            len(step.raw),
            step.name,
            Markup("<details><summary>{}</summary>{}</details>").format(
                describe_step(step), preformatted(clip(step.text, 2000))
            ),
        )
        for number, step in enumerate(steps, first + 1)
    )
    rest = f"Events {first + 1:,} to {first + len(steps):,}; the slider moves through the rest."
    show(
        box(table(["#", "Time", "Bytes", "Event", "Meaning"], rows)),
        quiet(rest if len(steps) < len(timeline.steps) else ""),
    )
