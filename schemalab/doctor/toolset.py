"""The findings for a list of tools that no single schema shows: names, duplicates, counts and shared limits."""

import re
from collections.abc import Callable, Iterator, Sequence

from schemalab.conversation.tools import Tool
from schemalab.doctor.facts import Rule, Situation
from schemalab.doctor.rulebook import rules_for
from schemalab.doctor.rules.sizes import count
from schemalab.doctor.scan import Hit
from schemalab.doctor.subjects import Subject
from schemalab.providers import Target
from schemalab.text import pointer


def _nameless(tools: Sequence[Tool], rule: Rule) -> Iterator[Hit]:
    for tool in tools:
        if not tool.name and not tool.built_in:
            holder = pointer.parent(tool.name_pointer)
            fields = pointer.lookup(tool.written, holder.removeprefix(tool.pointer)) if tool.written else {}
            yield Hit(tool.name_pointer if "name" in fields else holder)


def _bad_name(tools: Sequence[Tool], rule: Rule) -> Iterator[Hit]:
    for tool in tools:
        if tool.name and not tool.built_in and not re.fullmatch(rule.pattern, tool.name):
            yield Hit(tool.name_pointer, name=tool.name)


def _long_name(tools: Sequence[Tool], rule: Rule) -> Iterator[Hit]:
    return (Hit(tool.name_pointer, count=len(tool.name)) for tool in tools if len(tool.name) > rule.limit)


def _duplicate(tools: Sequence[Tool], rule: Rule) -> Iterator[Hit]:
    seen = set()
    for tool in tools:
        if tool.name and tool.name in seen:
            yield Hit(tool.name_pointer, name=tool.name)
        seen.add(tool.name)


def _too_many(tools: Sequence[Tool], rule: Rule) -> Iterator[Hit]:
    if len(tools) > rule.limit:
        yield Hit(pointer.parent(tools[0].pointer), count=len(tools))


def _shared_total(tools: Sequence[Tool], rule: Rule) -> Iterator[Hit]:
    """A tool that is over the limit by itself is reported with its schema."""
    counts = [count(tool.parameters, rule) for tool in tools]
    if max(counts) <= rule.limit < sum(counts):
        yield Hit(pointer.parent(tools[0].pointer), count=sum(counts))


TOOL_KINDS: dict[str, Callable[[Sequence[Tool], Rule], Iterator[Hit]]] = {
    "tool.nameless": _nameless,
    "tool.name": _bad_name,
    "tool.long_name": _long_name,
    "tool.duplicate": _duplicate,
    "tool.count": _too_many,
    "request_total": _shared_total,
}


def toolset_hits(tools: Sequence[Tool], target: Target, strict: bool | None) -> Iterator[tuple[Rule, Hit]]:
    """Each rule sees the tools that it holds for."""
    subjects: dict[Rule, list[Tool]] = {}
    for tool in tools:
        for rule in rules_for(Situation.of(target, "tool", Subject.of(tool, strict).strict)):
            if rule.kind in TOOL_KINDS:
                subjects.setdefault(rule, []).append(tool)
    for rule, held in subjects.items():
        yield from ((rule, hit) for hit in TOOL_KINDS[rule.kind](held, rule))
