"""What exported code needs to know of a format.

The format's folder holds `export.py.jinja`, and may hold `export.ts.jinja`. They write `read`, which gives a reply's
choices; `assemble`, which makes a reply of a stream's events; and `result_items`, which answers the calls.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

TEMPLATES = Path(__file__).parent


@dataclass(frozen=True, kw_only=True)
class Sdk:
    """An official Python client that can send any body of the format unchanged."""

    package: str
    client: str
    method: str
    required_fields: str = ""  # with spaces between them
    optional_fields: str  # only what every recent release names; the rest goes through extra_body
    key_header: str = ""  # the one in which every release sends the key
    own_path: str = ""  # the end of our base URL, which the client adds by itself


@dataclass(frozen=True, kw_only=True)
class Exporting:
    events: str = "sse"  # the template that cuts a stream into events, as a path in wire/ without its endings
    event_modules: tuple[str, ...] = ()  # what that template needs of Python's standard library
    sdk: Sdk | None = None
    constants: Mapping[str, Any] = field(default_factory=dict)  # that the templates share with the format's reader
