"""A block of code with a copy button. `st.code` would load 1.5 MB of script before the first editor could show."""

from itertools import groupby

from markupsafe import Markup
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, String

from components.shared import copying
from components.shared.views.basics import LONGEST_TEXT, clip, join, quiet
from schemalab.text import folding

_LONGEST_SHOWN = 3 * LONGEST_TEXT
_LONGEST_COLOURED = 8000  # more spans would stall the browser
_COLOURS = {Name.Tag: "key", String: "string", Number: "scalar", Keyword: "scalar", Comment: "comment"}
_FOLDED = "Files are folded here. They are whole when sent, copied or downloaded."
_BLOCK = Markup(
    '<div class="code"><button class="copy" aria-live="polite" data-ticket="{}">Copy</button>'
    '<pre tabindex="0">{}</pre></div>'
)


def code(whole: str, language: str = "json") -> Markup:
    text = folding.fold_pasted(whole)
    is_folded = bool(folding.marks_in(text))
    ticket = copying.ticket_for(whole) if is_folded or len(text) > _LONGEST_SHOWN else ""
    shown = Markup.escape(clip(text, _LONGEST_SHOWN)) if len(text) > _LONGEST_COLOURED else _coloured(text, language)
    # What is copied has to be exact, but Streamlit and HTML tidy the ends of lines, and <pre> drops a first one.
    exact = shown.replace("\r", Markup("&#13;")).replace("\n", Markup("&#10;"))
    return _BLOCK.format(ticket, Markup("<span>{}</span>").format(exact)) + quiet(_FOLDED if is_folded else "")


def _coloured(text: str, language: str) -> Markup:
    tokens = get_lexer_by_name(language).get_tokens_unprocessed(text)
    runs = groupby(tokens, lambda token: next(filter(None, map(_COLOURS.get, token[1].split())), ""))
    pieces = ((colour, "".join(token[2] for token in run)) for colour, run in runs)
    return join(Markup('<span class="{}">{}</span>').format(*piece) if piece[0] else piece[1] for piece in pieces)
