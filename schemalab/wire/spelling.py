"""What the request writers and readers share."""

from collections import defaultdict, deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.task import Output, Settings, ToolChoice
from schemalab.conversation.tools import Tool
from schemalab.conversation.turns import Call, Native, Part, Result, Role, Text, Turn
from schemalab.providers import Target
from schemalab.wire.shapes import as_count, as_object, as_text, values_at, without_none

UNMISTAKABLE = 100  # the resemblance of a body with a field that one format alone has


@dataclass
class Writing:
    """One request being written: where it goes, and what the user should be told about it."""

    target: Target
    server: str
    notes: list[str] = field(default_factory=list)
    left_behind: list[str] = field(default_factory=list)

    def is_origin_of(self, native: Native) -> bool:
        at_origin = not native.server or (native.server, native.model) == (self.server, self.target.model)
        return native.endpoint == self.target.endpoint and at_origin

    def native_items(self, turn: Turn) -> list[Any] | None:
        """The turn untouched, if this request goes to its origin."""
        native = turn.native
        if native is None:
            return None
        if self.is_origin_of(native):
            return list(native.items)
        origin = f"{native.model} on {native.endpoint}" if native.server else f"the imported {native.endpoint} request"
        self.left_behind += [f"{extra} from {origin}" for extra in native.extras]
        return None

    def system_text(self, turns: tuple[Turn, ...]) -> str:
        """For the formats whose system prompt stands apart. An imported system turn that can stay in place does."""
        system = [turn for turn in turns if not self.stays_in_place(turn)]
        if any(turn.role != "system" and not self.stays_in_place(later) for turn, later in pairwise(turns)):
            self.notes.append(f"{self.target.endpoint} has one system prompt, so later system messages join it.")
        return "\n\n".join(turn.text for turn in system)

    def stays_in_place(self, turn: Turn) -> bool:
        return turn.role != "system" or (turn.native is not None and turn.native.endpoint == self.target.endpoint)

    def arguments_object(self, call: Call) -> dict[str, Any]:
        """For the formats that do not take arguments as text."""
        if (arguments := call.parsed_arguments()) is None:
            endpoint = self.target.endpoint
            self.left_behind.append(f"the unparsable arguments of {call.name} ({endpoint} only takes an object)")
        return arguments or {}

    def result_text(self, result: Result) -> str:
        """For the formats that have no mark for a failure."""
        if not result.failed or result.content.lstrip().lower().startswith(("error", '{"error"')):
            return result.content
        self.notes.append(f'{self.target.endpoint} has no mark for a failed result, so its text starts with "Error: ".')
        return f"Error: {result.content}"


class CallIds:
    """Ids for calls and results that may have none. A result answers the first open call of its name."""

    def __init__(self) -> None:
        self._count = 0
        self._open: set[str] = set()
        self._by_name: defaultdict[str, deque[str]] = defaultdict(deque)  # "" has them all
        self._is_answering = False

    def of_call(self, given: Any, name: str) -> str:
        if self._is_answering:  # a new round
            self._open, self._is_answering = set(), False
            self._by_name.clear()
        self._count += 1
        call_id = as_text(given) or f"call_{self._count}"
        self._open.add(call_id)
        for key in {"", name}:
            self._by_name[key].append(call_id)
        return call_id

    def of_result(self, given: Any, name: str) -> str:
        self._is_answering = True
        call_id, waiting = as_text(given), self._by_name[name]
        while call_id not in self._open and waiting:
            call_id = waiting.popleft()
        if call_id not in self._open:
            return as_text(given) or name
        self._open.remove(call_id)
        return call_id


def nested_tool(tool: Tool) -> Any:
    """As chat spells it."""
    if tool.written and (tool.spelling == "chat" or tool.built_in):
        return tool.written
    return {"type": "function", "function": function_fields(tool)}


def function_fields(tool: Tool) -> dict[str, Any]:
    return without_none(
        {"name": tool.name, "description": tool.description, "parameters": tool.parameters, "strict": tool.strict}
    )


def imported_turn(role: Role, parts: Iterable[Part], endpoint: Endpoint, item: Any, extras: Iterable[str]) -> Turn:
    takes_files = role in ("user", "tool")
    kept = tuple(part for part in parts if part != Text("") and (takes_files or not isinstance(part, Attachment)))
    return Turn(role, kept, Native(endpoint, (item,), extras=tuple(dict.fromkeys(extras))))


def join_runs(turns: Iterable[Turn], roles: tuple[Role, ...]) -> tuple[Turn, ...]:
    """Make one turn of each run of imported items in one of `roles`."""
    runs: list[list[Turn]] = []
    for turn in turns:
        if runs and turn.role in roles and runs[-1][0].role == turn.role:
            runs[-1].append(turn)
        else:
            runs.append([turn])
    return tuple(_joined(run) if len(run) > 1 else run[0] for run in runs)


def _joined(run: list[Turn]) -> Turn:
    natives = [turn.native for turn in run if turn.native]
    items = tuple(item for native in natives for item in native.items)
    extras = tuple(dict.fromkeys(extra for native in natives for extra in native.extras))
    parts = tuple(part for turn in run for part in turn.parts)
    return Turn(run[0].role, parts, Native(natives[0].endpoint, items, extras=extras))


def read_role(role: Any) -> Role:
    return "system" if role in ("system", "developer") else "assistant" if role == "assistant" else "user"


def read_output(holder: Any, place: str, *, strict_by_default: bool = False) -> Output:
    """A format object, with its fields nested as on chat or flat as elsewhere."""
    fields = as_object(holder)
    kind = fields.get("type")
    if "json_schema" in fields:
        fields, place = as_object(fields["json_schema"]), f"{place}/json_schema"
    if kind != "json_schema":
        return Output("json_object" if kind == "json_object" else "text")
    strict = fields["strict"] if isinstance(fields.get("strict"), bool) else strict_by_default
    return Output(
        "json_schema", fields.get("schema"), as_text(fields.get("name")) or "answer", strict, f"{place}/schema"
    )


def read_output_at(body: dict[str, Any], *places: str, strict_by_default: bool = False) -> Output:
    """From the first of the places that holds a value."""
    place, holder = next(iter(values_at(body, places).items()), ("", None))
    return read_output(holder, place, strict_by_default=strict_by_default)


def read_choice(choice: Any) -> ToolChoice | None:
    """tool_choice in chat's, responses' or messages' spelling."""
    fields = as_object(choice)
    if name := as_text(fields.get("name") or as_object(fields.get("function")).get("name")):
        return ToolChoice("named", name)
    match fields.get("type", choice):
        case "required" | "any":
            return ToolChoice("required")
        case "auto":
            return ToolChoice("auto")
        case "none":
            return ToolChoice("none")
    return None


def read_settings(body: dict[str, Any], *limit_fields: str) -> Settings:
    temperature: Any = body.get("temperature")
    return Settings(
        temperature=temperature if type(temperature) in (int, float) and abs(temperature) <= 1e9 else None,
        max_tokens=next((as_count(body[name]) for name in limit_fields if name in body), None),
    )
