"""The Doctor's view of a failing request: its causes, line by line, and its repair."""

import streamlit as st
from markupsafe import Markup

from components.doctor import command_server, scripts, shrinking
from components.shared import rendered_prompt, state
from components.shared.downloading import download_whole
from components.shared.editor import code_editor, marks_for
from components.shared.views.basics import NOTHING, fold, join, notice, quiet, sentence, show
from components.shared.views.findings import causes_view, findings_list
from components.shared.views.source import diff, json_diff
from schemalab import providers
from schemalab.conversation.endpoint import Endpoint
from schemalab.doctor.request import Explanation, explain, explain_error, repair
from schemalab.errors import SchemaLabError
from schemalab.importers.request_file import RequestFile, remove_keys, schema_instead, with_body
from schemalab.providers import Target
from schemalab.session import actions, pasted_request
from schemalab.session.drafts import DoctorDraft
from schemalab.session.session import Session
from schemalab.text import folding
from schemalab.text.document import Document
from schemalab.text.plural import count

_VIEWS = ["Causes", "Fix", "Shrink", "Prompt"]


def draw(session: Session, draft: DoctorDraft) -> None:
    inputs = (draft.request, draft.error, draft.chosen, draft.known, draft.picked)
    examined = _explained(session, draft, inputs)
    partial = state.memo("partial request", inputs, lambda: _explained_in_part(draft))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        marks = marks_for(examined[1].findings) if isinstance(examined, tuple) else marks_for((), examined)
        marks = marks_for(partial[1].findings) if partial else marks
        hint = "Paste a request body, a curl command, your SDK code, or just the schema"
        code_editor(
            "request",
            draft.request,
            lambda text: _take("request", text),
            marks,
            height=380,
            placeholder=hint,
            language=_language(examined),
        )
        if folding.marks_in(draft.request):
            download_whole("Download with its files unfolded", draft.request.encode(), "request.txt", "unfolded")
        key = state.tie("code-error", draft.error, lambda text: _take("error", text))
        hint = "A raw body, an SDK's exception or a log line"
        st.text_area("The provider's error (optional)", key=key, height=110, placeholder=hint)
    with right:
        if partial:
            _examined_in_part(draft, *partial)
        elif examined is None:
            show(notice("Paste a request, its error, or both. Keys in them are never saved, and nothing is sent."))
        elif isinstance(examined, tuple):
            _examined(session, draft, *examined)
        else:
            show(notice(f"The request cannot be read: {examined}.", "bad"))
            if pasted_request.lacks_format(draft):
                _format_picker(draft, None)


def _language(examined: object) -> str | None:
    is_script = isinstance(examined, tuple) and examined[0].script
    return examined[0].document.syntax.lower() if isinstance(examined, tuple) and is_script else None


def _take(field: str, text: str) -> None:
    session = state.session()
    keyring = session.visitor.keyring
    cleaned = remove_keys(text, keyring) if field == "request" else keyring.take_in(text)
    setattr(session.workspace.doctor, field, cleaned)
    if cleaned != text:
        state.tell("A key was removed from what you pasted. It is not stored anywhere.")


def _explained(
    session: Session, draft: DoctorDraft, pasted: object
) -> tuple[RequestFile, Explanation] | SchemaLabError | None:
    """A refusal is given back, since the editor must be drawn for the user to mend the text."""
    if not draft.request.strip():
        return None
    try:
        request, target = state.memo("request", pasted, lambda: pasted_request.read(draft))
        measured = session.catalogue.measured_for(session.workspace.server, request.base_url, target)
        inputs = (pasted, target, measured)
        return request, state.memo(
            "explanation", inputs, lambda: explain(request, target, draft.error, measured=measured)
        )
    except SchemaLabError as error:
        return error


def _explained_in_part(draft: DoctorDraft) -> tuple[Document | None, Explanation] | None:
    """For an error alone, or with just its schema."""
    if not draft.error.strip():
        return None
    schema = schema_instead(draft.request)
    if schema is None and draft.request.strip():
        return None
    return schema, explain_error(draft.error, schema, pasted_request.provider_in_force(draft))


def _examined_in_part(draft: DoctorDraft, schema: Document | None, explanation: Explanation) -> None:
    _provider_picker(draft, explanation.target)
    if explanation.recognised:
        show(causes_view(explanation, schema.source_lines if schema else []))
    else:
        show(notice("We do not recognise this error.", "warn"), findings_list(explanation.findings))
    show(quiet("Paste the whole request to have it checked, repaired or shrunk."))


def _provider_picker(draft: DoctorDraft, target: Target) -> None:
    names = {facts.name: facts.label for facts in providers.everyone()}
    key = state.tie("doctor-provider", target.provider, lambda name: pasted_request.choose(draft, name))
    st.selectbox("Provider rules", list(names), format_func=names.__getitem__, key=key)


def _format_picker(draft: DoctorDraft, endpoint: Endpoint | None) -> None:
    key = state.tie("doctor-endpoint", endpoint, lambda name: pasted_request.choose(draft, endpoint=name))
    st.selectbox("Format", providers.ENDPOINTS, key=key)


def _examined(session: Session, draft: DoctorDraft, request: RequestFile, explanation: Explanation) -> None:
    target = explanation.target
    with st.container(horizontal=True, vertical_alignment="bottom"):
        _provider_picker(draft, target)
        _format_picker(draft, target.endpoint)
        if state.memo("readings", (draft.request, draft.chosen, draft.known), lambda: pasted_request.in_force(draft)):
            hint = "The rules and format were set for this request. This goes back to what its text shows."
            st.button("Detect again", on_click=state.on_click(pasted_request.detect_again, draft), help=hint)
        open_it = state.on_click(_open, session, request, target)
        hint = "Opens it in Structured output or Tools, with its whole history. Nothing is sent."
        st.button("Open and go on", on_click=open_it, icon=":material/arrow_forward:", help=hint)
    if request.script:
        scripts.draw(draft, request)
    is_shrinking = "shrink" in session.batches and not session.batches["shrink"].done  # as a reload may find it
    key = state.kept("request-doctor-view", "Shrink" if is_shrinking else _VIEWS[0])
    view = st.segmented_control("View", _VIEWS, required=True, key=key, label_visibility="collapsed")
    if view == "Causes":
        show(causes_view(explanation, request.document.source_lines))
        if not explanation.recognised:
            st.button("Shrink it", on_click=state.on_click(state.screen().values.__setitem__, key, "Shrink"))
    elif view == "Fix":
        _fix(session, draft, request, explanation)
    elif request.script and request.script.computed:
        show(notice(request.script.why_unsendable, "warn"))
    elif view == "Prompt":
        command_server.offer(session, request, target.provider)
        rendered_prompt.draw(session, "pasted request", request.request)
    else:
        shrinking.draw(session, request, target.provider)


def _open(session: Session, request: RequestFile, target: Target) -> None:
    page = actions.open_pasted(session, pasted_request.to_open(request, target), target.provider)
    if request.script and request.script.computed:
        state.tell("Type over each ${placeholder} before you send. Settings that the script computes were left out.")
    state.go_to(page)


def _fix(session: Session, draft: DoctorDraft, request: RequestFile, explanation: Explanation) -> None:
    inputs = (draft.request, draft.error, draft.picked, explanation.target)
    text, view = state.memo("repair", inputs, lambda: _proposal(request, explanation, draft.error))
    before = draft.request
    with st.container(horizontal=True):
        apply = state.on_click(lambda: actions.fix_pasted(session, before, pasted_request.repaired(draft, text)))
        st.button("Apply", type="primary", on_click=apply, disabled=not text)
        undo = state.on_click(session.drafts.undo, actions.FIX_A_REQUEST)
        st.button("Undo", on_click=undo, disabled=not session.drafts.can_undo(actions.FIX_A_REQUEST))
    show(view)


def _proposal(request: RequestFile, explanation: Explanation, error: str) -> tuple[str, Markup]:
    repaired = repair(request, explanation.target, error)
    remaining = [finding for finding in repaired.findings if finding.effect != "note"]
    if not repaired.changes:
        return "", quiet("What is left has no automatic fix." if remaining else "There is nothing to fix.")
    changes = join(Markup("<li>{}</li>").format(sentence(change)) for change in repaired.changes[:100])
    text, titles = with_body(request, repaired.body), ("Now", "After the fix")
    by_hand = "These changes reach beyond the script's literals, so make them by hand. Causes shows the lines."
    return text or "", join(
        [
            NOTHING if text else notice(by_hand, "warn"),
            Markup("<ul>{}</ul>").format(changes),
            diff(request.document.text, text, titles)
            if request.script and text
            else json_diff(request.body, repaired.body, titles),
            fold(f"{count(len(remaining), 'finding')} would remain", findings_list(remaining))
            if remaining
            else NOTHING,
        ]
    )
