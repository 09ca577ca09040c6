"""A case table's text -> its cases, with their expectations as a suite spells them."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from schemalab import limits
from schemalab.compare.case_table.cells import CellReader, decimal_mark, read_json
from schemalab.compare.case_table.columns import Column, columns_of, has_prompt
from schemalab.compare.case_table.records import Record, read_records
from schemalab.compare.case_table.shape import Path, Shape
from schemalab.compare.expectations import field_name
from schemalab.conversation.tools import Tool
from schemalab.errors import SchemaLabError
from schemalab.schema import worktime
from schemalab.text import jsontext
from schemalab.text.document import DocumentError

_NO_PROMPT = "no column holds the prompts; head one with `prompt`, `input` or `question`"
_NO_CALL = ("none", "no call", "[]")
_MOST_NAMED = 30  # of the columns that are not used
_ANYTHING = {"$absent": False}


@dataclass
class CaseRow:
    line: int
    prompt: str = ""
    name: str = ""
    attach: list[str] = field(default_factory=list)  # paths or URLs, as written
    expect: Any = None
    calls: Any = None


@dataclass(frozen=True)
class CaseTable:
    rows: list[CaseRow]
    notes: list[str]  # sentences about what was not used


def is_case_table(text: str) -> bool:
    """Whether it is JSON, or has a header that names its prompts."""
    return read_records(text, has_prompt) is not None


@worktime.limited()
def read_case_table(text: str, schema: Any = None, tools: Sequence[Tool] = ()) -> CaseTable:
    """Cells take their types from `schema`, or from the tool that a row names. Raises DocumentError."""
    if len(text) > limits.CASE_TABLE_BYTES:
        raise DocumentError(f"larger than the limit of {limits.describe_size(limits.CASE_TABLE_BYTES)}")
    if (read := read_records(text, has_prompt)) is None:
        raise DocumentError(_NO_PROMPT if text.strip() else "there is nothing here")
    records = list(islice(read.rows, limits.BATCH_REQUESTS + 1))
    if not records:
        raise DocumentError("the table has no cases")
    if len(records) > limits.BATCH_REQUESTS:
        raise records[-1].error(f"this case is past the limit of {limits.BATCH_REQUESTS} cases")
    reader = _Reader(
        Shape.of(schema), {tool.name: Shape.of(tool.parameters) for tool in tools}, read.separator, records
    )
    rows = list(map(reader.row, records))
    if read.separator and len(rows) > 1 and rows[-1].prompt.casefold() in ("total", "sum"):
        return CaseTable(rows[:-1], [*reader.notes(), "The last row is a total, and is left out."])
    return CaseTable(rows, reader.notes())


class _Reader:
    def __init__(self, answer: Shape, tools: dict[str, Shape], separator: str, records: list[Record]) -> None:
        self._answer, self._tools, self._is_text = answer, tools, bool(separator)
        self._names = list(dict.fromkeys(name for record in records for name in record.cells))
        self._columns: dict[tuple[tuple[str, ...], Shape], dict[str, Column]] = {}
        self._used: set[str] = set()
        self._has_other_turns = False
        self._cells = CellReader(decimal_mark(self._numbers(records), separator))

    def notes(self) -> list[str]:
        unused = ", ".join([name[:80] for name in self._names if name not in self._used][:_MOST_NAMED])
        notes = [f"Not used, since no field of the schema has that name: {unused}."] if unused else []
        return notes + ["Of a list of messages, only the last from the user is the prompt."] * self._has_other_turns

    def row(self, record: Record) -> CaseRow:
        worktime.check()
        tool, shape = self._subject(record)
        row, fields = CaseRow(record.line), {}
        for name, column in self._columns_of(record, shape).items():
            self._used.add(name)
            cell = record.cells[name]
            if cell == "" or (cell is None and column.role != "field"):
                continue
            try:
                if column.role == "field" and not self._is_whole(cell, column, shape):
                    fields[name] = (column.path, self._value(cell, shape.at(column.path)))
                else:
                    self._take(row, column, cell, shape, bool(tool))
            except SchemaLabError as error:
                raise record.error(f"column `{name}`: {error}") from None
        if not (row.prompt.strip() or row.attach):
            raise record.error("the prompt is empty" if has_prompt(list(record.cells)) else _NO_PROMPT)
        for name, (path, value) in sorted(fields.items(), key=lambda each: len(each[1][0])):
            try:
                row.expect = _with_field(row.expect, path, value)
            except ValueError:
                raise record.error(f"column `{name}`: another column says otherwise of {field_name(path)}") from None
        if tool:
            call = {"name": tool} | ({"arguments": row.expect} if row.expect else {})
            row.calls, row.expect = [] if tool.casefold() in _NO_CALL and tool not in self._tools else [call], None
        return row

    def _subject(self, record: Record) -> tuple[str, Shape]:
        """The tool that a row names, if any, and what its fields are those of."""
        columns = self._columns_of(record, self._answer)
        tool = next((str(record.cells[name] or "") for name in columns if columns[name].role == "tool"), "")
        return tool, self._tools.get(tool, self._answer)

    def _columns_of(self, record: Record, shape: Shape) -> dict[str, Column]:
        key = tuple(record.cells), shape
        if key not in self._columns:
            found = columns_of(key[0], shape)
            self._columns[key] = {name: found[name] for name in key[0] if name in found}
        return self._columns[key]

    def _numbers(self, records: list[Record]) -> Iterator[str]:
        for record in records:
            worktime.check()
            shape = self._subject(record)[1]
            for name, column in self._columns_of(record, shape).items():
                if column.role == "field" and "number" in shape.at(column.path).types:
                    yield str(record.cells[name])

    def _take(self, row: CaseRow, column: Column, cell: Any, shape: Shape, names_a_tool: bool) -> None:
        match column.role:
            case "prompt":
                row.prompt = self._prompt(row, cell, shape)
            case "name":
                row.name = str(cell)
            case "attach":
                listed = cell if isinstance(cell, list) else re.split(r"\n|;(?!base64,)", str(cell))
                row.attach = [path for each in listed if (path := str(each).strip())]
            case "calls":
                row.calls = _calls(cell)
            case "expect" if self._tools and not names_a_tool and not shape.types:
                row.calls = _calls(cell)
            case "expect" | "arguments" | "field":
                row.expect = self._whole(cell, shape)

    def _prompt(self, row: CaseRow, cell: Any, shape: Shape) -> str:
        """It may be a list of chat messages, whose closing answer is then what is expected."""
        if not (isinstance(cell, list) and cell and all(isinstance(each, dict) and "role" in each for each in cell)):
            if isinstance(cell, dict) and len(cell) == 1:
                (cell,) = cell.values()
            return cell if isinstance(cell, str) else jsontext.compact(cell)
        asked = [message.get("content") for message in cell if message["role"] == "user"]
        if not (asked and isinstance(asked[-1], str)):
            raise SchemaLabError("the last message from the user must have text as its content")
        is_answered = cell[-1]["role"] == "assistant"
        self._has_other_turns |= len(cell) > 1 + is_answered
        if is_answered and cell[-1].get("tool_calls"):
            row.calls = _calls(cell[-1]["tool_calls"])
        elif is_answered and row.expect is None:
            row.expect = self._whole(cell[-1].get("content"), shape)
        return asked[-1]

    def _value(self, cell: Any, shape: Shape) -> Any:
        return self._cells.value(cell, shape) if self._is_text else self._cells.typed(cell, shape)

    def _whole(self, cell: Any, shape: Shape) -> Any:
        """Where the schema has one field, a bare value is that field's."""
        if len(shape.fields) == 1 and not _is_object(cell):
            return _with_field(None, (shape.fields[0],), self._value(cell, shape.at((shape.fields[0],))))
        return (
            read_json(cell)
            if isinstance(cell, str) and not shape.types and _is_object(cell)
            else self._value(cell, shape)
        )

    def _is_whole(self, cell: Any, column: Column, shape: Shape) -> bool:
        """A column `answer` may hold the whole answer, although one of its fields has that name."""
        if not (column.may_be_whole and _is_object(cell)) or "object" in shape.at(column.path).types:
            return False
        with contextlib.suppress(SchemaLabError):
            return not set(shape.fields).isdisjoint(read_json(cell) if isinstance(cell, str) else cell)
        return False


def _is_object(cell: Any) -> bool:
    return isinstance(cell, dict) or (isinstance(cell, str) and cell.lstrip().startswith(("{", "```")))


def _with_field(holder: Any, path: Path, value: Any) -> Any:
    """Raises ValueError where the place is taken."""
    if not path:
        if holder not in (None, _ANYTHING, value):
            raise ValueError(path)
        return value
    step, kind = path[0], list if isinstance(path[0], int) else dict
    holder = kind() if holder in (None, _ANYTHING) else holder
    if not isinstance(holder, kind):
        raise ValueError(path)
    if isinstance(step, int):
        items = [*holder, *[_ANYTHING] * (step + 1 - len(holder))]
        items[step] = _with_field(items[step], path[1:], value)
        return items
    members, key = dict(holder), "$" * step.startswith("$") + step
    return members | {key: _with_field(members.get(key), path[1:], value)}


def _calls(cell: Any) -> Any:
    """Tools' names, or calls as a suite or an API spells them."""
    if isinstance(cell, str):
        if cell.strip().casefold() in _NO_CALL:
            return []
        is_json = cell.lstrip().startswith(("[", "{", "```"))
        cell = read_json(cell) if is_json else re.split(r"\s*[,;\n]\s*", cell.strip())
    return list(map(_call, cell)) if isinstance(cell, list) else _call(cell)


def _call(call: Any) -> Any:
    call = call.get("function", call) if isinstance(call, dict) else call
    if not (isinstance(call, dict) and "name" in call):
        return call
    spellings = ("arguments", "args", "input", "parameters")
    given = next((call[key] for key in spellings if key in call), None)
    arguments = read_json(given) if isinstance(given, str) else given
    others = {key: value for key, value in call.items() if key not in (*spellings, "id", "call_id", "type")}
    return others | ({} if arguments is None else {"arguments": arguments})
