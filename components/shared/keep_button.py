"""Keep as a case, under an answer or a run of History."""

from typing import NamedTuple

import streamlit as st

from components.shared import state
from components.shared.views.basics import notice, quiet, show
from schemalab.errors import SchemaLabError
from schemalab.session.runs import Run
from schemalab.session.session import Session

_PRESSED = "keep pressed"
SHOWN_CASE = "compare shows case"


class _Pressed(NamedTuple):
    """With no `case_id` and no `said`, the user has yet to choose."""

    run_id: str
    case_id: str = ""
    said: str = ""
    withheld: bool = False  # the answer is not expected, since it may depend on earlier turns


def button(session: Session, scope: str, run: Run) -> None:
    st.button(
        "Keep as a case",
        key=f"keep-{scope}-{run.exchange.id}",
        icon=":material/playlist_add:",
        type="secondary" if scope == "history" else "tertiary",
        on_click=state.on_click(_keep, session, run, None),
        help="Add the prompt to Compare, with this answer as what is expected.",
    )


def outcome(session: Session, run: Run) -> None:
    """The question that a press led to, or what was kept."""
    pressed: _Pressed | None = state.screen().values.get(_PRESSED)
    if pressed is None or pressed.run_id != run.exchange.id:
        return
    if pressed.case_id in session.workspace.compare.table:
        with st.container(horizontal=True, vertical_alignment="center"):
            show(notice(pressed.said, "good"))
            if pressed.withheld:
                st.button(
                    "Expect this answer",
                    on_click=state.on_click(_keep, session, run, False, True),
                    help="If the message is a whole question without the turns before it.",
                )
            st.button("Open in Compare", on_click=state.on_click(_open, pressed.case_id))
    elif pressed.said and not pressed.case_id:
        show(notice(pressed.said, "bad"))
    elif not pressed.case_id:
        with st.container(border=True):
            _question(session, run)


def _question(session: Session, run: Run) -> None:
    from schemalab.compare import keeping

    kept = keeping.Keepable.of(run)
    show(notice(keeping.conflict(session, kept), "warn"), *map(quiet, keeping.caveats(session, kept)))
    with st.container(horizontal=True):
        st.button("Keep it, and ask every case its way", on_click=state.on_click(_keep, session, run, True))
        st.button("Keep only the case", on_click=state.on_click(_keep, session, run, False))
        st.button("Cancel", on_click=state.on_click(state.screen().values.pop, _PRESSED, None), type="tertiary")


def _keep(session: Session, run: Run, adopt: bool | None, stands_alone: bool = False) -> None:
    from schemalab.compare import keeping

    pressed = _Pressed(run.exchange.id)
    try:
        kept = keeping.Keepable.of(run)
        if adopt is not None or not keeping.conflict(session, kept):
            case_id, said = keeping.keep(session, kept, adopt=bool(adopt), stands_alone=stands_alone)
            row = session.workspace.compare.table[case_id]
            withheld = kept.case.has_expectations and not (row.expect or row.calls)
            pressed = _Pressed(run.exchange.id, case_id, said, withheld)
    except SchemaLabError as error:
        pressed = pressed._replace(said=str(error))
    state.screen().values[_PRESSED] = pressed


def _open(case_id: str) -> None:
    state.screen().values[SHOWN_CASE] = case_id
    state.go_to("compare")
