"""The whole conversation, and the editor for one of its turns. A longer one adds no Streamlit element."""

from functools import cache, partial
from pathlib import Path

import streamlit as st

from components.shared import attaching, state
from components.shared.views.basics import label, notice, quiet, show
from components.shared.views.transcript import transcript
from schemalab.conversation.turns import Call, Result
from schemalab.session import actions, conversing
from schemalab.session.drafts import TurnEdit
from schemalab.session.sending import Draft
from schemalab.session.session import Session
from schemalab.text import jsontext
from schemalab.text.plural import count


def transcript_panel(session: Session, scope: str, draft: Draft, *, is_open: bool) -> None:
    turns, is_busy = draft.conversation.turns, scope in session.flights
    fold_key = state.kept(f"conversation-{scope}-{is_open}", is_open or draft.editing is not None)
    panel = st.expander("Conversation", key=fold_key, on_change="rerun")
    if not panel.open:
        return
    key = f"transcript-{scope}"
    _take_click(key, draft)
    edit = draft.editing if conversing.part_being_edited(draft) and not is_busy else None
    html = state.memo(key, turns, lambda: jsontext.mend(str(transcript(turns))))
    frame = '<div class="sl"><div class="transcript"></div></div>'
    with panel:
        entries = st.components.v2.component(
            "schemalab_transcript", html=frame, css=_asset("css"), js=_asset("js"), isolate_styles=False
        )
        data = {"html": state.hide_keys(html), "editing": edit and [edit.turn, edit.part], "locked": is_busy}
        entries(key=key, data=data, on_edit_change=lambda: None)
        if edit:
            _editor(session, scope, draft, edit)


def _take_click(key: str, draft: Draft) -> None:
    """Found by comparing, since a callback is lost with an abandoned run."""
    values, click = state.screen().values, (st.session_state.get(key) or {}).get("edit")
    if click and click != values.get(key):
        values[key] = click
        conversing.begin_edit(draft, int(click["turn"]), int(click["part"]))
        st.rerun()  # what stands above may change with the draft, and must not move the editor later


def _editor(session: Session, scope: str, draft: Draft, edit: TurnEdit) -> None:
    part, name = conversing.part_being_edited(draft), f"{scope}-{edit.branch}-{edit.turn}-{edit.part}"
    is_data = isinstance(part, Call | Result)
    title = f"Arguments of {label(part.name)}" if isinstance(part, Call) else "Edited result" if is_data else "Text"
    st.text_area(title, key=state.tie_field(f"{'code-' * is_data}turn-{name}", edit, "text"), height="content")
    if isinstance(part, Result):
        st.checkbox("It is a failure", key=state.tie_field(f"turn-failed-{name}", edit, "failed"))
    if edit.attachments or draft.conversation.turns[edit.turn].role in ("user", "tool"):
        attaching.picker(f"turn-{name}", edit.attachments, partial(setattr, edit, "attachments"))
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Save as a branch", key=f"turn-save-{scope}", on_click=state.on_click(actions.edit_turn, session, draft)
        )
        cancel = state.on_click(setattr, draft, "editing", None)
        st.button("Cancel", key=f"turn-cancel-{scope}", on_click=cancel, type="tertiary")
    remarks = [quiet(_consequences(draft, edit))]
    if isinstance(part, Call) and Call(part.id, part.name, edit.text).parsed_arguments() is None:
        remarks.append(notice("These arguments are not a JSON object. Some formats cannot carry them.", "warn"))
    show(*remarks)


def _consequences(draft: Draft, edit: TurnEdit) -> str:
    said = ["Nothing is sent yet."]
    if later := conversing.replies_left_behind(draft, edit):
        said.append(f"The new branch ends here, and this one keeps its {count(later, 'later round')}.")
    if lost := conversing.extras_left_behind(draft, edit):
        said.append(f"The edited turn goes without {', '.join(lost)}.")
    return " ".join(said)


@cache
def _asset(suffix: str) -> str:
    return (Path(__file__).parent / "assets" / f"transcript.{suffix}").read_text(encoding="utf-8")
