"""JSON values as source code. Text stays on one line, with anything invisible spelt out."""

import json
import re
import shlex
from itertools import groupby
from typing import Any, NamedTuple

_WIDTH = 100
_PYTHON_WORDS = {True: "True", False: "False", None: "None"}
_LOOK_UPS = {"python": 'os.environ["{}"]', "js": 'secret("{}")', "shell": '"${{{}:?}}"'}


class Variable(NamedTuple):
    """Of the environment. Its name is ours, never a user's text."""

    name: str


Pieces = list[str | Variable]


def spelt(pieces: Pieces, language: str) -> str:
    """An expression for the pieces, joined. `language` is python, js or shell."""
    terms = []
    for kind, run in groupby(filter(None, pieces), type):
        if kind is Variable:
            terms += [_LOOK_UPS[language].format(*variable) for variable in run]
        else:
            text = "".join(map(str, run))
            terms.append(shlex.quote(text) if language == "shell" else _string(text, language))
    return ("" if language == "shell" else " + ").join(terms) or '""'


def literal(value: Any, language: str, margin: str = "", lead: int = 0) -> str:
    """`language` is python, js or json. `lead` is how much of the line is already taken."""
    if isinstance(value, str):
        return _string(value, language)
    if not isinstance(value, dict | list):
        return _PYTHON_WORDS[value] if language == "python" and isinstance(value, bool | None) else json.dumps(value)
    inner = margin + ("    " if language == "python" else "  ")
    opening, closing = "{}" if isinstance(value, dict) else "[]"
    if isinstance(value, list):
        members = [("", item) for item in value]
    elif language == "js" and javascript_reorders(value):
        return f"ordered({literal([list(entry) for entry in value.items()], language, margin, lead + 9)})"
    else:
        members = [(f"{_key(key, language)}: ", item) for key, item in value.items()]
    parts = [key + literal(item, language, inner, len(key)) for key, item in members]
    if len(margin) + lead + sum(len(part) + 2 for part in parts) < _WIDTH and not any("\n" in part for part in parts):
        pad = " " if language == "js" and opening == "{" and parts else ""
        return f"{opening}{pad}{', '.join(parts)}{pad}{closing}"
    if not parts:
        return opening + closing
    lines = ",\n".join(inner + part for part in parts)
    return f"{opening}\n{lines}{'' if language == 'json' else ','}\n{margin}{closing}"


def subscripts(path: list[str | int], language: str) -> str:
    """`path` holds the wire format's own field names, never a user's."""
    return "".join(f".{key}" if language == "js" and isinstance(key, str) else f"[{json.dumps(key)}]" for key in path)


def javascript_reorders(members: dict[str, Any]) -> bool:
    """JavaScript moves keys that look like array indexes to the front."""
    indexes = sorted((key for key in members if re.fullmatch(r"0|[1-9][0-9]{0,9}", key)), key=int)
    return indexes != list(members)[: len(indexes)]


def _key(key: str, language: str) -> str:
    if language == "js" and key == "__proto__":
        return '["__proto__"]'  # written plainly, it would set the prototype
    return key if language == "js" and re.fullmatch(r"[A-Za-z_$][\w$]*", key, re.ASCII) else _string(key, language)


def _string(text: str, language: str) -> str:
    quoted = json.dumps(text, ensure_ascii=False)
    if quoted.isprintable():
        return quoted
    escape = ascii if language == "python" else json.dumps
    return "".join(letter if letter.isprintable() else escape(letter)[1:-1] for letter in quoted)
