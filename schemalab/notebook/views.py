"""How results draw themselves. The template escapes every value."""

import difflib
from functools import cache
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from schemalab.client.secrets import Keyring
from schemalab.text import jsontext
from schemalab.text.plural import count

if TYPE_CHECKING:
    import jinja2

KEYRING = Keyring()  # of every lab in this process: what a view shows is saved with the notebook

_LONGEST_TEXT = 20_000  # outputs are saved inside the notebook
_MOST_LINES = 2000  # past this, finding the difference is slow and reading it hopeless


def render(view: str, **values: Any) -> str:
    """`view` names a macro of views.html.jinja."""
    macros: Any = _template().module
    return KEYRING.hide_known(jsontext.mend(str(macros.framed(getattr(macros, view)(**values)))))


@cache
def _template() -> "jinja2.Template":
    import jinja2

    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined)
    environment.filters |= {"clip": _clip, "pretty": jsontext.pretty, "changes_to": _changes}
    return environment.from_string((Path(__file__).parent / "views.html.jinja").read_text(encoding="utf-8"))


def _clip(text: str, keep_end: bool = False) -> str:
    if (excess := len(text) - _LONGEST_TEXT) <= 0:
        return text
    return f"… {text[excess:]}" if keep_end else f"{text[:_LONGEST_TEXT]} … ({count(excess, 'more character')})"


def _changes(before: Any, after: Any) -> list[str]:
    """Without the commas, which would mark the line before each addition as changed."""
    old, new = (jsontext.pretty(value).replace(",\n", "\n").split("\n") for value in (before, after))
    if max(len(old), len(new)) > _MOST_LINES:
        return [" The schema is too long to show its changes here."]
    lines = islice(difflib.unified_diff(old, new, lineterm=""), 3, None)
    return [" …" if line.startswith("@@") else line for line in lines]
