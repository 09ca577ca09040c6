"""What a docstring says about a function and its parameters, in Google, NumPy or Sphinx style."""

import re
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Docstring:
    description: str = ""
    parameters: dict[str, str] = field(default_factory=dict)
    types: dict[str, str] = field(default_factory=dict)


def read_docstring(text: str | None) -> Docstring:
    import docstring_parser

    try:
        parsed = docstring_parser.parse(text or "")
    except (docstring_parser.ParseError, IndexError):  # the latter on a field with no name
        return Docstring((text or "").strip())
    # NumPy style lets several parameters share an entry.
    entries = [(name, entry) for entry in parsed.params for name in re.split(r",\s*", entry.arg_name)]
    return Docstring(
        (parsed.description or "").strip(),
        {name: " ".join(entry.description.split()) for name, entry in entries if entry.description},
        {name: entry.type_name for name, entry in entries if entry.type_name},
    )
