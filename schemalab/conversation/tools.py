"""A tool, in no format's spelling. `wire/tools.py` reads them."""

from typing import Any, Literal

from msgspec import Struct

from schemalab.conversation.endpoint import Endpoint
from schemalab.schema.openapi_subset import Dialect

Spelling = Endpoint | Literal["other"]

_BARE_TOOL_KEYS = frozenset({"name", "title", "description", "strict", "annotations", "cache_control", "outputSchema"})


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
