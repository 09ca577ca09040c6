"""The table of runs. `st.dataframe` would report a row by its position, which each new run changes."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from pathlib import Path
from typing import get_args

import msgspec
import streamlit as st
from markupsafe import Markup

from components.shared import state
from components.shared.views.answer import look_of
from components.shared.views.basics import duration, join, tag
from schemalab.history.store import Entry
from schemalab.verdict import Kind, title_of

VERDICTS: dict[str, str] = {kind: title_of(kind) for kind in get_args(Kind)}

_KEY = "history-runs"
_TONES: dict[str, str] = {kind: look_of(kind)[0] for kind in get_args(Kind)}
_COLUMNS = ("Compare", "When", "Verdict", "Round", "Prompt", "Model", "Endpoint", "Connection", "From", "Took")
_ROW = Markup(
    '<tr data-run="{id}" class="{place}"><td class="tick"><label><input type="checkbox" aria-label="Compare {name}">'
    '</label></td><td><button aria-label="Open {name}">{when}</button></td><td>{verdict}</td>'
    '<td class="round">{round}</td><td class="prompt" title="{prompt}">{prompt}</td>{others}</tr>'
)


class Choice(msgspec.Struct):
    """The run that is open, and those that are ticked for a comparison. `stamp` tells one click from the next."""

    opened: str = ""
    ticked: list[str] = []
    stamp: str = ""


def choice() -> Choice:
    """With the latest click taken in. It lasts through a visit to another page."""
    values = state.screen().values
    kept: Choice = values.setdefault("history choice", Choice())
    reported = (st.session_state.get(_KEY) or {}).get("choice")
    if reported and reported["stamp"] != kept.stamp:
        kept = values["history choice"] = msgspec.convert(reported, Choice)
    return kept


def clear_ticks() -> None:
    """The stamp stays, so that the table's last report is not taken for a new click."""
    choice().ticked = []


def draw(entries: Sequence[Entry], chosen: Choice) -> None:
    html = state.memo("history table", (entries, st.context.timezone_offset), lambda: _table(entries))
    frame = '<div class="sl"><div class="runs"></div></div>'
    table = st.components.v2.component(
        "schemalab_runs", html=frame, css=_asset(".css"), js=_asset(".js"), isolate_styles=False
    )
    data = {"html": state.hide_keys(str(html)), "choice": msgspec.to_builtins(chosen)}
    table(key=_KEY, data=data, on_choice_change=lambda: None)


def when(started: float) -> str:
    return state.local_time(started).strftime("%Y-%m-%d %H:%M:%S")


def _table(entries: Sequence[Entry]) -> Markup:
    head = join(Markup("<th>{}</th>").format(name) for name in _COLUMNS)
    return Markup("<table><thead><tr>{}</tr></thead><tbody>{}</tbody></table>").format(head, join(_rows(entries)))


def _rows(entries: Sequence[Entry]) -> Iterator[Markup]:
    for _, grouped in groupby(entries, lambda entry: entry.conversation):
        rounds = list(grouped)
        for position, entry in enumerate(rounds):
            title = VERDICTS.get(entry.verdict, entry.verdict)
            connection = entry.connection + (" (simulated)" if entry.simulated else "")
            others = (entry.model, entry.endpoint, connection, entry.source, duration(entry.seconds))
            yield _ROW.format(
                id=entry.id,
                place="goes-on" if position < len(rounds) - 1 else "",
                name=f"the run of {when(entry.started)}, {title}",
                when=Markup('<span class="day">{}</span> {}').format(*when(entry.started).split()),
                verdict=_verdict(entry, title),
                round=Markup("<span>{}</span>").format(entry.round),
                prompt=entry.prompt,
                others=join(Markup("<td>{}</td>").format(cell) for cell in others),
            )


def _verdict(entry: Entry, title: str) -> Markup:
    """Green is for a reply that has no cause."""
    tone = _TONES.get(entry.verdict, "note")
    if not entry.cause:
        return tag(title, tone)
    named = Markup(' <span class="quiet">{}</span>').format(entry.cause.partition(".")[2])
    return tag(title, "warn" if tone == "good" else tone) + named


@cache
def _asset(suffix: str) -> str:
    return Path(__file__).with_suffix(suffix).read_text(encoding="utf-8")
