"""Opens a saved or pasted reply body in the stream inspector."""

import streamlit as st

from components.shared import inspector, state
from components.shared.views.basics import notice, quiet, show
from components.shared.workspace_menu import upload
from schemalab.conversation.task import Task
from schemalab.errors import SchemaLabError
from schemalab.session.compose import read_output, read_tool_list
from schemalab.session.session import Session
from schemalab.wire.timeline import Timeline


def draw(session: Session) -> None:
    values = state.screen().values

    def take(data: bytes, name: str) -> None:
        values["saved stream"] = (name, Timeline.of_body(data))
        values["streams opened"] = values.get("streams opened", 0) + 1

    def paste(text: str) -> None:
        values["pasted stream"] = text
        take(text.encode(errors="replace"), "Pasted text")

    left, right = st.columns([2, 3], gap="medium")
    with left:
        key = state.tie("code-pasted-stream", values.get("pasted stream", ""), paste)
        st.text_area("Paste a reply, streamed or not, in any format", key=key, height=240, placeholder="data: {…}")
        upload("Or open a file", "stream-file", take)
        is_checked = st.checkbox(
            "Check it against the schema and tools in the editors", key=state.kept("check-stream", False)
        )
    with right:
        if "saved stream" not in values:
            show(notice("Paste or open a saved reply to step through its events."))
            return
        name, timeline = values["saved stream"]
        try:
            task = _task(session) if is_checked else Task(())
        except SchemaLabError as error:
            show(notice(str(error), "bad"))
            return
        show(quiet(f"{name}: {timeline.endpoint or 'unknown format'}. A saved body has no times."))
        inspector.stream_inspector(f"saved-{values['streams opened']}-{hash(repr(task))}", timeline, task, 0.0)


def _task(session: Session) -> Task:
    return Task((), read_output(session.workspace.output.schema)[0], read_tool_list(session.workspace.tools.text)[0])
