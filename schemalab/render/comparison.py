"""What became of a request's tools and output schema in the rendered prompt."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from schemalab.conversation.task import Task
from schemalab.conversation.tools import Tool
from schemalab.doctor.finding import Effect, Finding
from schemalab.doctor.keywords import constrains
from schemalab.schema.naming import field_name
from schemalab.schema.walk import children, map_children, walk
from schemalab.text import pointer

_EVIDENCE = "measured here: the prompt that the server rendered"
_OBJECT_START = re.compile(r'\{\s*"')
_MOST_FALSE_STARTS = 500  # each costs time that grows with the prompt


@dataclass(frozen=True)
class Carried:
    summary: str
    losses: list[Finding]


def carried_by(prompt: str, task: Task, line: Callable[[str], int] = lambda _: 0) -> Carried:
    """`line` gives the line of a pointer of the task's tools."""
    tools, objects = [tool for tool in task.tools if not tool.built_in], list(_objects_in(prompt))
    schemas, said = _schemas_among(objects), "\n".join(turn.text for turn in task.turns)
    losses: list[Finding] = []
    whole = reworded = 0
    for tool in tools:
        if tool.name in schemas:
            lost = list(_lost_keywords(tool, schemas[tool.name]))
            whole += not lost
        elif prompt.count(tool.name) > said.count(tool.name):
            lost = list(_lost_words(tool, prompt))
            reworded += 1
        else:
            lost = [("tool-missing", "ignored", tool.pointer, f"The tool `{tool.name}` is not in the prompt at all.")]
        losses += [
            Finding(f"rendered.{rule}", effect, at, line(at), text, _EVIDENCE) for rule, effect, at, text in lost
        ]
    sentences = [f"Tools whose schema stands whole in the prompt: {whole} of {len(tools)}."] * (len(tools) > reworded)
    if reworded:
        sentences.append(f"The template writes {reworded} in a form of its own, where only missing words can be told.")
    if task.output.mode == "json_schema":
        stands = "stands" if task.output.schema in objects else "does not stand"
        sentences.append(f"The output schema {stands} in the prompt as JSON.")
    return Carried(" ".join(sentences), losses)


def schemas_in(prompt: str) -> dict[str, Any]:
    """By name, the schemas of the tools that a prompt holds as JSON."""
    return _schemas_among(list(_objects_in(prompt)))


def _schemas_among(objects: list[dict[str, Any]]) -> dict[str, Any]:
    """A call in the conversation may have `parameters` too, but they are no schema."""
    schemas: dict[str, Any] = {}
    for found in objects:
        name, schema = found.get("name"), found.get("parameters")
        is_schema = isinstance(schema, dict) and ("description" in found or not schema or "type" in schema)
        if isinstance(name, str) and is_schema:
            schemas.setdefault(name, schema)
    return schemas


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    """The outermost JSON objects, each followed by those that it holds directly, as a tool holds its `function`."""
    decoder, position, false_starts = json.JSONDecoder(), 0, 0
    while false_starts < _MOST_FALSE_STARTS and (start := _OBJECT_START.search(text, position)):
        try:
            found, position = decoder.raw_decode(text, start.start())
        except (ValueError, RecursionError):
            position, false_starts = start.end(), false_starts + 1
        else:
            yield found
            yield from (member for member in found.values() if isinstance(member, dict))


_Loss = tuple[str, Effect, str, str]  # the rule, the effect, the pointer and the message


def _lost_keywords(tool: Tool, rendered: Any) -> Iterator[_Loss]:
    pending = [("", tool.parameters, rendered)]
    for place, written, seen in pending:
        if not isinstance(written, dict):
            continue
        seen = seen if isinstance(seen, dict) else {}
        outline, seen_outline = (map_children(node, lambda _: None) for node in (written, seen))
        gone = [key for key in written if key not in seen or not _says_the_same(outline[key], seen_outline[key])]
        yield from (_loss(tool, place, written, key, "changed" if key in seen else "lost") for key in gone)
        below = {at: sub for _, at, sub in children(seen, place)}
        pending += [(at, sub, below.get(at)) for key, at, sub in children(written, place) if key not in gone]


def _says_the_same(written: Any, seen: Any) -> bool:
    return bool(written in (seen, [seen]))  # a list of one type may be written as that type


def _lost_words(tool: Tool, prompt: str) -> Iterator[_Loss]:
    """A keyword is lost for certain where neither its name nor any of its values is anywhere in the prompt."""
    for place, node in walk(tool.parameters):
        for keyword, value in node.items() if isinstance(node, dict) and "$ref" not in node else ():
            values = value if keyword == "enum" and isinstance(value, list) else [value]
            if keyword != "type" and all(type(each) in (str, int, float) for each in values):
                words = (word for each in values for word in re.findall(r"[A-Za-z0-9]+", str(each))[:1])
                if keyword not in prompt and not any(word in prompt for word in words):
                    yield _loss(tool, place, node, keyword, "lost")


def _loss(tool: Tool, place: str, node: dict[str, Any], keyword: str, fate: str) -> _Loss:
    name = field_name(place, tool.name)
    effect: Effect = "note" if not constrains(keyword, node) else "ignored" if fate == "lost" else "changed"
    message = f"`{name}` lost `{keyword}`." if fate == "lost" else f"`{name}` has another `{keyword}` in the prompt."
    return fate, effect, tool.schema_pointer + pointer.child(place, keyword), message
