"""Where a body keeps its output format, tools and turns. Each format's folder fills this in."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

from msgspec.structs import replace

from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Output, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.providers import GENERIC, Target
from schemalab.schema.openapi_subset import Dialect
from schemalab.text import pointer
from schemalab.wire.shapes import as_object, as_text
from schemalab.wire.spelling import read_choice, read_output
from schemalab.wire.tools import read_tool


@dataclass(frozen=True)
class OutputField:
    """A field that asks for an output format. `output.schema` is as written."""

    pointer: str
    value: Any
    output: Output
    details: dict[str, Any]  # the object with the name, `strict` and the schema, where there is one
    details_pointer: str
    dialect: Dialect = "json-schema"


@dataclass(eq=False)
class Half:
    """A call or a result. `value` holds its id, `member` is what stands at `pointer`, and `turn` is or holds that."""

    pointer: str
    is_call: bool
    turn: dict[str, Any]
    member: dict[str, Any]
    value: dict[str, Any]
    value_pointer: str
    id_key: str
    partner: "Half | None" = None

    @property
    def id(self) -> str:
        return as_text(self.value.get(self.id_key))

    @property
    def id_pointer(self) -> str:
        return self.at(self.id_key)

    @property
    def named(self) -> dict[str, Any]:
        """The object that has the tool's `name`."""
        return as_object(self.value.get("function", self.value))

    def at(self, key: str) -> str:
        """The pointer of one of its fields, or its own where that is missing."""
        return f"{self.value_pointer}/{key}" if key in self.value else self.pointer


@dataclass(frozen=True)
class Layout(ABC):
    """A view of one body. Its methods that edit do so in place, after which a new view is needed."""

    body: dict[str, Any]
    target: Target

    output_place: ClassVar[str]
    reasoning_places: ClassVar[frozenset[str]]  # of every provider's spelling of that setting
    turns_key: ClassVar[str] = "messages"
    parts_key: ClassVar[str] = "content"
    tools_place: ClassVar[str] = "/tools"
    choice_place: ClassVar[str] = "/tool_choice"
    dialects: ClassVar[tuple[Dialect, ...]] = ("json-schema",)
    results_are_parts: ClassVar[bool] = False  # of a user's turn, and not turns of their own
    results_may_wait: ClassVar[bool] = False  # until any later turn
    pairs_by_order: ClassVar[bool] = False  # calls need no id, so a `Half.id` is the tool's name

    def again(self) -> Self:
        """A view of the body as it is now."""
        return type(self)(self.body, self.target)

    @classmethod
    def of(cls, body: dict[str, Any], endpoint: Endpoint) -> Self:
        """For a body that is going nowhere in particular."""
        return cls(body, Target(GENERIC, "", endpoint))

    def key_in(self, holder: dict[str, Any], name: str) -> str:
        """How `holder` spells a field."""
        return name

    def members(self, holder: dict[str, Any], name: str, place: str = "") -> list[tuple[str, dict[str, Any]]]:
        """The objects in a list field, each with its pointer. `place` is the holder's."""
        values = holder[name] if isinstance(holder.get(name), list) else []
        return [(f"{place}/{name}/{index}", value) for index, value in enumerate(values) if isinstance(value, dict)]

    def spelt(self, place: str) -> str:
        """A pointer, in this body's spelling of each field."""
        value: Any = self.body
        steps = []
        for step in pointer.split(place):
            steps.append(self.key_in(as_object(value), step))
            try:
                value = pointer.lookup(value, pointer.child("", steps[-1]))
            except LookupError:
                value = None
        return pointer.join(steps)

    def get(self, place: str) -> Any:
        """What stands at a pointer in either spelling, or None."""
        try:
            return pointer.lookup(self.body, self.spelt(place))
        except LookupError:
            return None

    # The output format and the schemas

    @cached_property
    def outputs(self) -> list[OutputField]:
        """Those in this format's spelling. The first is the one that counts."""
        return self.typed_outputs(self.output_place)

    @property
    def output(self) -> Output:
        """What the body asks for, with its schema as JSON Schema."""
        output = self.outputs[0].output if self.outputs else Output()
        return output if output.schema is None else replace(output, schema=self.schema_at(output.schema_pointer))

    def typed_outputs(self, *places: str, strict: bool = False) -> list[OutputField]:
        """Objects like `{"type": "json_schema", ...}`, with the details beside the type or one level down."""
        found = []
        for place in places:
            if (value := self.get(place)) is not None:
                is_nested = isinstance(as_object(value).get("json_schema"), dict)
                details, inner = (value["json_schema"], f"{place}/json_schema") if is_nested else (value, place)
                details = as_object(details)
                mode = "json_schema" if details.get("schema") is not None else as_object(value).get("type")
                is_strict = strict or self.target.facts.wire.strict_by_default
                output = read_output(details | {"type": mode}, inner, strict_by_default=is_strict)
                found.append(OutputField(place, value, output, details, inner))
        return found

    @property
    def output_pointers(self) -> list[str]:
        return [found.output.schema_pointer for found in self.outputs if found.output.schema is not None]

    @property
    def schema_pointers(self) -> list[str]:
        return self.output_pointers + [tool.schema_pointer for tool in self.tools if tool.parameters is not None]

    def schema_at(self, place: str) -> Any:
        """The schema at one of `schema_pointers`, as JSON Schema even where it is written otherwise."""
        return pointer.lookup(self.body, place)

    def put_schema(self, place: str, schema: Any) -> None:
        """Replace the schema at one of `schema_pointers` with a JSON Schema."""
        pointer.lookup(self.body, pointer.parent(place))[pointer.last(place)] = schema

    def remove_output(self, found: OutputField) -> None:
        self.remove(found.pointer)

    def remove(self, place: str) -> None:
        """An object that this empties goes too."""
        holder = as_object(self.get(pointer.parent(place)))
        holder.pop(self.key_in(holder, pointer.last(place)), None)
        if not holder and pointer.parent(place):
            self.remove(pointer.parent(place))

    # Tools

    @cached_property
    def tools(self) -> list[Tool]:
        holder = pointer.parent(self.tools_place)
        return [read_tool(entry, at) for at, entry in self.members(as_object(self.get(holder)), "tools", holder)]

    def details_of(self, tool: Tool) -> dict[str, Any]:
        """The object with a tool's name and description."""
        return as_object(self.get(pointer.parent(tool.name_pointer)))

    @property
    def choice(self) -> ToolChoice | None:
        return read_choice(self.get(self.choice_place))

    def rename_choice(self, old: str, new: str) -> None:
        """Where the choice names the tool `old`."""
        choice = as_object(self.get(self.choice_place))
        for holder in (choice, *map(as_object, choice.values())):
            if holder.get("name") == old:
                holder["name"] = new

    # Turns

    @property
    def turns_place(self) -> str:
        return f"/{self.turns_key}"

    @property
    def turns(self) -> list[Any]:
        """The body's own list, if it has one."""
        turns = self.body.get(self.turns_key)
        return turns if isinstance(turns, list) else []

    @property
    def continues_stored(self) -> bool:
        """Whether the server holds earlier turns that we cannot see."""
        return False

    @cached_property
    def current_turns(self) -> set[str]:
        """The pointers of the turns since the user last asked something."""
        current = set()
        for place, turn in reversed(self.members(self.body, self.turns_key)):
            if turn.get("role") == "user" and not any(self.halves(turn, place)):
                break
            current.add(place)
        return current

    @abstractmethod
    def halves(self, turn: dict[str, Any], place: str) -> Iterator[Half]:
        """The calls and results of one turn, in this format's spelling."""

    @abstractmethod
    def result_for(self, call: Half, failure: str) -> dict[str, Any]:
        """The turn or part that answers a call with a failure."""

    def text_part(self, text: str) -> dict[str, Any]:
        return {"type": "text", "text": text}

    def add_instruction(self, text: str) -> None:
        """Add to the system prompt."""
        turns = self.body.get(self.turns_key)
        if not isinstance(turns, list):
            turns = self.body[self.turns_key] = [{"role": "user", "content": turns}] if turns else []
        turns.insert(0, {"role": "system", "content": text})
