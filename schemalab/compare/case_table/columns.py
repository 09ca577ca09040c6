"""What each column of a case table stands for."""

import re
from collections.abc import Sequence
from typing import Literal, NamedTuple

from schemalab.compare.case_table.shape import Path, Shape, plain_name

Role = Literal["prompt", "name", "attach", "expect", "calls", "tool", "arguments", "field"]

# Where a table has several names for one role, the earliest here takes it.
_NAMES: dict[Role, str] = {
    "prompt": "prompt userprompt input userinput inputs question query usermessage user messages message instruction "
    "utterance inputtext text prompts questions",
    "expect": "expect expected expectedoutput expectedanswer expectedresult expectedjson expectedresponse ideal "
    "idealanswer idealoutput groundtruth reference target gold output outputs answer completion response label",
    "calls": "calls expectedcalls expectedtoolcalls toolcalls",
    "tool": "expectedtool tool toolname expectedfunction function",
    "arguments": "expectedarguments arguments expectedargs args",
    "attach": "attach attachments attachment files file images image",
    "name": "case casename caseid testname test name id",
}
_PREFIX = re.compile(r"(?:expected|expect|ideal|output|arguments|args)(?:\s*[.:/]\s*|[\s_-]+)(.+)", re.IGNORECASE)


class Column(NamedTuple):
    role: Role
    path: Path = ()  # of a field
    may_be_whole: bool = False  # a field with a name such as `answer`


def has_prompt(names: Sequence[str]) -> bool:
    return not set(map(plain_name, names)).isdisjoint(_NAMES["prompt"].split())


def columns_of(names: Sequence[str], shape: Shape) -> dict[str, Column]:
    """A field of the schema comes before any other meaning of its name, but a table must keep its prompt."""
    found = {
        name: Column("field", path, plain_name(name) in _NAMES["expect"].split())
        for name in names
        if (path := _field(name, shape))
    }
    for role, spellings in _NAMES.items():
        fitting = [name for spelling in spellings.split() for name in names if plain_name(name) == spelling]
        free = [name for name in fitting if name not in found]
        if taken := free or (fitting if role == "prompt" else []):
            found[taken[0]] = Column(role)
    for name in names:
        if name not in found and (stated := re.fullmatch(r"(?:expect|expected)\.(.+)", name, re.IGNORECASE)):
            found[name] = Column("field", tuple(stated[1].split(".")))
    return found


def _field(name: str, shape: Shape) -> Path | None:
    path = shape.find(name) if shape.fields or "array" in shape.types else None
    prefixed = _PREFIX.fullmatch(name)
    return path or (shape.find(prefixed[1]) if prefixed else None)
