"""What to ask of a model, in no endpoint's spelling."""

from typing import Any, Literal

from msgspec import Struct

from schemalab.conversation.effort import ReasoningSetting
from schemalab.conversation.request import Request
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Turn
from schemalab.schema.openapi_subset import Dialect

Mode = Literal["text", "json_object", "json_schema"]
ChoiceKind = Literal["auto", "required", "none", "named"]


class Output(Struct, frozen=True):
    mode: Mode = "text"
    schema: Any = None
    name: str = "answer"
    strict: bool = True
    schema_pointer: str = ""  # in the request that it was read from
    dialect: Dialect = "json-schema"  # that `schema` is to be sent in


class ToolChoice(Struct, frozen=True, omit_defaults=True):
    kind: ChoiceKind
    name: str = ""

    @property
    def is_forced(self) -> bool:
        return self.kind in ("required", "named")


class Settings(Struct, frozen=True):
    """None is not sent. `extra` is laid over the finished body."""

    stream: bool = False
    temperature: float | None = None
    max_tokens: int | None = None
    extra: dict[str, Any] = {}
    reasoning: ReasoningSetting = None


class Task(Struct, frozen=True):
    turns: tuple[Turn, ...]
    output: Output = Output()
    tools: tuple[Tool, ...] = ()
    tool_choice: ToolChoice | None = None
    settings: Settings = Settings()
    imported: Request | None = None  # what it was read from; whatever the user has not changed is sent as it stands
