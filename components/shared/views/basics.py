"""The small parts that every view is made of. `Markup.format` escapes whatever is put into it."""

import re
from collections.abc import Iterable, Sequence

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from components.shared import state
from schemalab.text import jsontext
from schemalab.text.plural import count

LONGEST_TEXT = 100_000

NOTHING = Markup("")
_SIGNS = {"good": "✓ ", "bad": "✕ ", "warn": "! "}


def show(*parts: Markup, into: DeltaGenerator | None = None) -> None:
    html = jsontext.mend(Markup('<div class="sl">{}</div>').format(join(parts)))
    (into.html if into else st.html)(state.hide_keys(html))


def join(parts: Iterable[Markup | str]) -> Markup:
    return NOTHING.join(parts)


def label(text: str) -> str:
    """Outside text made safe for a widget's label, which Streamlit reads as Markdown."""
    # Inside a word, _ and - mean nothing, and a screen reader would speak their backslashes.
    return re.sub(r"(?!(?<=[^\W_])[_-][^\W_])[!-/:-@\[-`{-~]", r"\\\g<0>", " ".join(text.split()))


def clip(text: str, most: int = LONGEST_TEXT, *, keep_end: bool = False) -> str:
    if len(text) <= most:
        return text
    note = f"[{count(len(text) - most, 'more character')}]"
    return f"{note} … {text[-most:]}" if keep_end else f"{text[:most]} … {note}"


def duration(seconds: float) -> str:
    return f"{seconds * 1000:.0f} ms" if seconds < 1 else f"{seconds:.2f} s"


def notice(text: str, tone: str = "info") -> Markup:
    html = Markup('<div class="notice {}"><div class="words">{}{}</div></div>')
    return html.format(tone, _SIGNS.get(tone, ""), clip(text, 5000))


def quiet(text: str) -> Markup:
    return Markup('<p class="quiet">{}</p>').format(text) if text else NOTHING


def paragraph(text: str) -> Markup:
    return Markup('<p class="words">{}</p>').format(clip(text)) if text else NOTHING


def sentence(text: str) -> Markup:
    """One of the doctor's sentences, whose `keywords` stand in backticks."""
    pieces = re.split(r"`([^`]{1,200})`", text)
    return join(Markup("<code>{}</code>").format(piece) if index % 2 else piece for index, piece in enumerate(pieces))


def heading(text: str) -> Markup:
    return Markup("<h4>{}</h4>").format(text)


def tag(text: str, tone: str = "note") -> Markup:
    return Markup('<span class="tag {}">{}</span>').format(tone, text)


def row(*parts: Markup | str) -> Markup:
    return Markup('<div class="row">{}</div>').format(join(Markup("<span>{}</span>").format(p) for p in parts if p))


def stack(parts: Iterable[Markup]) -> Markup:
    return Markup('<div class="stack">{}</div>').format(inner) if (inner := join(parts)) else NOTHING


def box(content: Markup, *, live: bool = False) -> Markup:
    return Markup('<div class="box{}"><div>{}</div></div>').format(" live" if live else "", content)


def preformatted(text: str) -> Markup:
    return Markup("<pre>{}</pre>").format(clip(text))


def fold(summary: Markup | str, content: Markup, *, is_open: bool = False) -> Markup:
    html = Markup('<details{}><summary class="quiet">{}</summary>{}</details>')
    return html.format(" open" if is_open else "", summary, content)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markup:
    head = join(Markup("<th>{}</th>").format(name) for name in header)
    body = join(Markup("<tr>{}</tr>").format(join(Markup("<td>{}</td>").format(c) for c in cells)) for cells in rows)
    return Markup("<table><tr>{}</tr>{}</table>").format(head, body)
