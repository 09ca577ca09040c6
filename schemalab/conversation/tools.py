"""A tool, in no format's spelling. `wire/tools.py` reads them."""

import re
from typing import Any, Literal

from msgspec import Struct

from schemalab.conversation.endpoint import Endpoint
from schemalab.schema.openapi_subset import Dialect

Spelling = Endpoint | Literal["other"]

_BARE_TOOL_KEYS = frozenset({"name", "title", "description", "strict", "annotations", "cache_control", "outputSchema"})
_BUILT_IN = re.compile(
    r"\w:\w|_20\d{6}|search|retrieval|fetch|google|context|code_?(?:interpreter|execution)|computer_?use|shell|mcp"
    r"|image_generation|apply_patch|custom\b|namespace|systemTool|cachePoint",
    re.IGNORECASE,
)


class Tool(Struct, frozen=True):
    """One tool. The pointers lead into the value that it was read from."""

    name: str
    description: str | None = None
    parameters: Any = None  # JSON Schema, or None where the tool has no schema
    strict: bool | None = None
    spelling: Spelling = "other"
    written: Any = None  # sent as it is to the endpoint of its spelling
    built_in: bool = False  # run by the provider, like web search
    pointer: str = ""
    name_pointer: str = ""
    schema_pointer: str = ""
    dialect: Dialect = "json-schema"  # of the schema in `written`

    @property
    def is_data(self) -> bool:
        """Whether it is some other record that happens to stand in a list: no schema, and fields that no tool has."""
        is_bare = self.parameters is None and self.spelling == "other" and not self.built_in
        return is_bare and not _BARE_TOOL_KEYS.issuperset(self.written or ())

    @property
    def is_evident(self) -> bool:
        """Whether it shows itself to be a tool. `{"name": "Ada"}` and `{"type": "cat"}` are tools only among others."""
        if self.built_in:
            return bool(_BUILT_IN.search(f"{self.written.get('type')} {self.name}"))
        is_described = self.description is not None and self.name[:1].islower() and " " not in self.name
        return self.parameters is not None or self.spelling != "other" or (is_described and not self.is_data)
