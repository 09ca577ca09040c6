"""The student plays the model: a schema on the left; on the right, the answer so far and the mask."""

from collections.abc import Set
from functools import partial

import streamlit as st
from markupsafe import Markup
from msgspec.structs import replace

from components.shared import schema_panel, state
from components.shared.views.answer import verdict_view
from components.shared.views.basics import NOTHING, box, join, label, notice, quiet, show
from schemalab.errors import SchemaLabError
from schemalab.importers.sources import read_schema
from schemalab.lessons.attempt import enforced_schema
from schemalab.lessons.decoding import (
    MAX_ANSWER,
    Grammar,
    Position,
    Vocabulary,
    byte_vocabulary,
    load_vocabulary,
    respaced,
)
from schemalab.session.drafts import DecodingDraft
from schemalab.session.session import Session
from schemalab.text import document
from schemalab.text.plural import count
from schemalab.verdict import judge_text

_STYLE = """<style>
.sl .piece { font-family: "Source Code Pro", monospace; white-space: pre-wrap; border-radius: .2rem; margin-right: 1px;
  padding: .1rem 0; background: color-mix(in srgb, var(--tone) 22%, transparent); line-height: 1.9; }
.sl .piece.info { font-weight: 700; border-bottom: 2px solid var(--tone); }
.sl .piece.bad { text-decoration: line-through; }
.sl .chips .piece { display: inline-block; padding: 0 .3rem; margin: 1px; line-height: 1.4; }
.sl .chips .piece.note { opacity: .6; background: none; padding: 0 .15rem; }
.st-key-pieces button { min-width: 1.9rem; padding: 0 .45rem; border-radius: .35rem; }
.st-key-pieces button p { font-family: "Source Code Pro", monospace; }
</style>"""
_MASKS = {"written": "As written", "received": "As received"}
_ONE_SPELLING = (
    "This mask allows one space after each colon and comma and none elsewhere, with the keys in the schema's order. "
    "Otherwise a space could always come next, and nothing would ever be forced."
)
_MOST_BYTES, _MOST_TOKENS = 100, 40
_USUAL_TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"


def inputs(session: Session, scope: str, draft: DecodingDraft) -> None:
    with st.container(gap="xsmall"):
        checked = schema_panel.schema_editor(session, scope, draft.schema)
        show(schema_panel.checked_view(checked))
        schema_panel.editor_tools(session, scope, draft.schema, checked, doctor=False)
    _tokenizer_panel(session)
    show(quiet("This illustrates the technique with llguidance. It is not the provider's own engine."))


def _vocabulary() -> Vocabulary:
    return state.screen().values.get("vocabulary") or byte_vocabulary()


def _tokenizer_panel(session: Session) -> None:
    values = state.screen().values
    with st.expander("Real tokens in place of bytes", key="tokenizer-panel"):
        if session.access.host:
            show(quiet("A shared app downloads nothing for a visitor. Run Schema Lab yourself to load a tokenizer."))
            return
        name = st.text_input("A model on Hugging Face", key=state.kept("tokenizer-name", _USUAL_TOKENIZER))
        with st.container(horizontal=True):
            st.button("Download its tokenizer", on_click=state.on_click(values.__setitem__, "download", True))
            to_bytes = state.on_click(values.pop, "vocabulary", None)
            st.button("Back to bytes", on_click=to_bytes, type="tertiary")
        if values.pop("download", False):
            try:
                with st.spinner("Downloading tokenizer.json"):
                    values["vocabulary"] = load_vocabulary(name.strip())
            except SchemaLabError as error:
                show(notice(str(error), "bad"))


def outputs(session: Session, scope: str, draft: DecodingDraft) -> None:
    st.html(_STYLE)
    target = session.catalogue.target(session.workspace.server)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        key = state.tie_field(f"mask-{scope}", draft, "mask")
        st.segmented_control("Mask", list(_MASKS), format_func=_MASKS.__getitem__, required=True, key=key)
        show(quiet(f"by {target.model} on {target.endpoint}" if draft.mask == "received" else ""))
    key = state.tie_field(f"answer-{scope}", draft, "answer")
    st.text_input("Answer so far", key=key, max_chars=MAX_ANSWER, placeholder="Type here, or press the pieces below")
    try:
        grammar = _grammar(session, draft)
        position = grammar.after(draft.answer)
    except document.DocumentError:
        show(quiet("There is no mask until the schema can be read."))
        return
    except SchemaLabError as error:
        show(notice(str(error), "bad"))
        return
    show(_answer_view(position), *(quiet(f"This engine leaves out: {warning}") for warning in grammar.left_out[:3]))
    if position.refused:
        _spelling(draft, grammar)
    _buttons(draft, position)
    if position.may_end and not position.refused:
        schema = read_schema(draft.schema.text)
        verdict = judge_text(schema.value, draft.answer, schema)
        show(verdict_view(verdict, title=f"{verdict.title} against the schema as written"))
    if position.allowed:
        _mask(draft, position, grammar.vocabulary, _opened(session, draft, position))


def _spelling(draft: DecodingDraft, grammar: Grammar) -> None:
    """Good JSON can be masked too, and a student must not take that for a rule of their schema."""
    spaced = respaced(draft.answer)[:MAX_ANSWER]
    if not grammar.after(spaced).refused:
        show(notice(f"Only the spacing is masked. {_ONE_SPELLING}", "note"))
        st.button("Space it that way", on_click=state.on_click(setattr, draft, "answer", spaced), size="small")
    elif judge_text(read_schema(draft.schema.text).value, draft.answer).valid:
        show(notice(f"This answer fits your schema as written, but is spelt another way. {_ONE_SPELLING}", "note"))


def _grammar(session: Session, draft: DecodingDraft) -> Grammar:
    target, vocabulary = session.catalogue.target(session.workspace.server), _vocabulary()
    inputs = (draft.schema.text, target, vocabulary)
    return state.memo(f"grammar {draft.mask}", inputs, lambda: Grammar(enforced_schema(draft, target), vocabulary))


def _opened(session: Session, draft: DecodingDraft, position: Position) -> frozenset[int]:
    """What is allowed here, and would be masked under the schema as written."""
    try:
        written = _grammar(session, replace(draft, mask="written")).after(position.text)
    except SchemaLabError:
        return frozenset()
    # A forced text has one usual spelling in tokens, and the mask leaves out the others although they are legal.
    pieces, forced = _vocabulary().pieces, written.forced.encode()
    extra = () if written.refused else position.allowed - written.allowed
    return frozenset(token for token in extra if not forced.startswith(pieces[token]))


def _piece(text: str, tone: str) -> Markup:
    return Markup('<span class="piece {}">{}</span>').format(tone, text)


def _answer_view(position: Position) -> Markup:
    pieces = [_piece(piece.text, "note" if piece.forced else "info") for piece in position.pieces]
    if not pieces and not position.refused:
        return NOTHING
    legend = Markup('<p class="quiet">{} {} {}</p>').format(
        _piece("forced", "note"), _piece("chosen", "info"), _piece("masked", "bad")
    )
    refused = _piece(position.refused, "bad") if position.refused else NOTHING
    return box(join([*pieces, refused])) + legend


def _buttons(draft: DecodingDraft, position: Position) -> None:
    write = partial(state.on_click, setattr, draft, "answer")
    shorter = position.text if position.refused else "".join(piece.text for piece in position.pieces[:-1])
    with st.container(horizontal=True, vertical_alignment="center"):
        take = write(position.text + position.forced)
        st.button("Take the forced text", on_click=take, disabled=not position.forced, type="primary")
        st.button("Back", on_click=write(shorter), disabled=not draft.answer, key="piece-back")
        st.button("Clear", on_click=write(""), disabled=not draft.answer)
    if position.forced:
        show(Markup("<p>Forced next: {}</p>").format(_piece(position.forced[:200], "note")))


def _mask(draft: DecodingDraft, position: Position, vocabulary: Vocabulary, opened: frozenset[int]) -> None:
    def write(token: int | None) -> None:
        if token is not None:
            state.on_click(setattr, draft, "answer", position.text + vocabulary.readable[token])()

    total, allowed = len(vocabulary.pieces), len(position.allowed)
    offered = _some(vocabulary, position.allowed)
    rest = f"; here are {len(offered)} of them" if len(offered) < allowed else ""
    rest = rest if offered else "; none is a whole character, so type the next one"
    with st.container(key="pieces"):
        st.pills(
            f"Allowed next: **{allowed:,}** of {count(total, vocabulary.unit)}{rest}",
            offered,
            format_func=lambda token: label(_visible(vocabulary.readable[token])),
            key=state.tie(f"piece-{hash((position.text, tuple(offered)))}", None, write),
            size="small",
        )
    show(
        _chips("Allowed only because a rule was lost", vocabulary, opened, "warn"),
        _chips(
            f"Masked: {count(total - allowed, vocabulary.unit)}",
            vocabulary,
            vocabulary.pieces.keys() - position.allowed,
            "note",
        ),
    )


def _chips(title: str, vocabulary: Vocabulary, tokens: Set[int], tone: str) -> Markup:
    chips = join(_piece(_visible(vocabulary.readable[token]), tone) for token in _some(vocabulary, tokens))
    return Markup('<div class="chips {}"><p>{}</p>{}</div>').format(tone, title, chips) if tokens else NOTHING


def _some(vocabulary: Vocabulary, tokens: Set[int]) -> list[int]:
    """Those that can be read; of too many, an even spread."""
    readable = sorted(vocabulary.readable.keys() & tokens)
    most = _MOST_BYTES if vocabulary is byte_vocabulary() else _MOST_TOKENS
    return readable[:: -(-len(readable) // most) or 1]


def _visible(text: str) -> str:
    return text.replace(" ", "␣")
