"""Reads YAML 1.2 as JSON data: dates stay text, keys become strings and no tag is constructed.

libyaml only parses. The values are built here, since its own builder has the types of YAML 1.1 and no limits.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import yaml

from schemalab import limits
from schemalab.text import pointer
from schemalab.text.document.model import DocumentError, Places, too_deep, too_many_values

_STANDARD = "tag:yaml.org,2002:"
_PLAIN_TYPES = re.compile(
    r"(?P<null>~|null|Null|NULL|)|(?P<bool>true|True|TRUE|false|False|FALSE)|(?P<merge><<)"
    r"|(?P<int>[-+]?(?:0b[01_]+|0o[0-7_]+|0x[0-9a-fA-F_]+|[0-9][0-9_]*+))"
    r"|(?P<float>[-+]?(?:[0-9][0-9_]*+\.?[0-9_]*+|\.[0-9][0-9_]*+)(?:[eE][-+]?[0-9]+)?"
    r"|[-+]?\.(?:inf|Inf|INF)|\.(?:nan|NaN|NAN))"
)
_RARE_ENDS = "\x85\u2028\u2029"
# libyaml refuses the escaped surrogate pairs that JSON writers make, so their backslashes pass through it in disguise.
_BACKSLASH = "\ufdd0"
_SURROGATE_ESCAPE = re.compile(r"(\\\\)|\\(?=u[dD][89a-fA-F])")
_DISGUISED = re.compile(_BACKSLASH + "u([0-9a-fA-F]{4})")


@dataclass(slots=True)
class _Node:
    kind: str  # "map", "seq", or a scalar's type
    line: int
    text: str = ""
    children: list["_Node"] = field(default_factory=list)  # of a map: key, value, key, value...


def read_yaml(text: str, max_depth: int) -> tuple[Any, Places]:
    lines = _editor_lines(text)
    disguised = _SURROGATE_ESCAPE.sub(lambda escape: escape[1] or _BACKSLASH, text)
    try:
        root = _compose(yaml.parse(disguised, yaml.CBaseLoader), lines, max_depth)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        line, column = (lines[mark.line], mark.column + 1) if mark else (1, 1)
        raise DocumentError(_cause(error, text, line), line, column) from None
    except yaml.reader.ReaderError as error:
        line = disguised.encode().count(b"\n", 0, error.position) + 1
        raise DocumentError("YAML cannot hold this control character", line) from None
    builder = _Builder(max_depth, room=2 * len(text) + limits.SCHEMA_BYTES // 4)
    builder.places.lines[""] = root.line
    return builder.value(root, "", 0), builder.places


def _editor_lines(text: str) -> Sequence[int]:
    """By libyaml's row. It counts three rare characters as line ends, and editors do not."""
    if not re.search(f"[{_RARE_ENDS}]", text):
        return range(1, len(text) + 3)
    return list(accumulate((end == "\n" for end in re.findall(f"[\n{_RARE_ENDS}]", text + "\n")), initial=1))


def _cause(error: yaml.MarkedYAMLError, text: str, line: int) -> str:
    nearby = "\n".join(text.split("\n")[max(line - 2, 0) : line])
    if ":\xa0" in nearby:
        return "YAML needs a plain space after a colon, and this line or the one before has a no-break space"
    if re.search(r"^ *\t", nearby, re.MULTILINE):
        return "YAML cannot be indented with tabs; use spaces"
    return {
        "found incompatible YAML document": "only YAML 1.1 and 1.2 are read",
        "found invalid Unicode character escape code": "this escape names no character",
    }.get(error.problem or "", f"YAML: {', '.join(filter(None, (error.context, error.problem)))}")


def _compose(events: Iterator[Any], lines: Sequence[int], max_depth: int) -> _Node:
    """The tree of the one document. An alias is the very node that it names."""
    documents = _Node("seq", 1)
    open_nodes = [documents]
    anchors: dict[str | None, _Node] = {}
    count = 0
    for event in events:
        line = lines[event.start_mark.line]
        if isinstance(event, yaml.CollectionEndEvent):
            open_nodes.pop()
        elif isinstance(event, yaml.DocumentStartEvent) and documents.children:
            raise DocumentError("YAML: expected a single document, and a second one starts here", line)
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise DocumentError(f"YAML: the alias *{event.anchor} names no anchor above it", line)
            count += 1
            open_nodes[-1].children.append(anchors[event.anchor])
        elif isinstance(event, yaml.NodeEvent):
            count += 1
            node = anchors[event.anchor] = _node(event, line)
            open_nodes[-1].children.append(node)
            if isinstance(event, yaml.CollectionStartEvent):
                open_nodes.append(node)
        if len(open_nodes) > max_depth + 2:
            raise too_deep(max_depth, line)
        if count > 2 * limits.LOOSE_VALUES:  # each may have a key
            raise too_many_values(limits.LOOSE_VALUES, line)
    if not documents.children:
        raise DocumentError("there is nothing here but comments")
    return documents.children[0]


def _node(event: Any, line: int) -> _Node:
    tag = event.tag if event.tag != "!" else None
    if tag and (not tag.startswith(_STANDARD) or "python/" in tag):
        raise DocumentError(f"the YAML tag {tag} has no meaning in JSON", line)
    if not isinstance(event, yaml.ScalarEvent):
        return _Node("map" if isinstance(event, yaml.MappingStartEvent) else "seq", line)
    text = _undisguised(event.value, event.style) if _BACKSLASH in event.value else event.value
    if tag:
        kind = tag.removeprefix(_STANDARD)
        return _Node(kind if kind in _PLAIN_TYPES.groupindex else "str", line, text)
    typed = None if event.style else _PLAIN_TYPES.fullmatch(text)
    return _Node(str(typed.lastgroup) if typed else "str", line, text)


def _undisguised(text: str, style: str | None) -> str:
    if style != '"':
        return text.replace(_BACKSLASH, "\\")
    halves = _DISGUISED.sub(lambda escape: chr(int(escape[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")


class _Builder:
    def __init__(self, max_depth: int, room: int) -> None:
        self.places = Places()
        self._max_depth = max_depth
        self._room = room  # aliases let a few lines stand for a huge value
        self._values = 0

    def value(self, node: _Node, place: str, depth: int) -> Any:
        self._spend(node, depth)
        if node.kind == "map":
            return self._members(node, place, depth)
        if node.kind == "seq":
            self.places.lines.update((f"{place}/{index}", item.line) for index, item in enumerate(node.children))
            return [self.value(item, f"{place}/{index}", depth + 1) for index, item in enumerate(node.children)]
        try:
            return _scalar(node.kind, node.text)
        except (ValueError, KeyError):
            raise DocumentError("this value is too large, or does not fit its YAML type", node.line) from None

    def _members(self, node: _Node, place: str, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        siblings: set[str] = set()
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            if key.kind in ("map", "seq"):
                raise DocumentError("a key must be plain text", key.line)
            self._room -= len(key.text)
            if key.kind == "merge":
                for source in value.children if value.kind == "seq" else [value]:
                    if source.kind != "map":
                        raise DocumentError("<< can only merge mappings", key.line)
                    merged = self.value(source, place, depth + 1)
                    members.update((name, item) for name, item in merged.items() if name not in members)
                continue
            member = pointer.child(place, key.text)
            self.places.add_key(member, key.line, key.text, siblings)
            members[key.text] = self.value(value, member, depth + 1)
        return members

    def _spend(self, node: _Node, depth: int) -> None:
        self._room -= 1 + len(node.text)
        self._values += 1
        if depth > self._max_depth:
            raise too_deep(self._max_depth, node.line)
        if self._room < 0:
            raise DocumentError("its YAML aliases expand past the size limit", node.line)
        if self._values > limits.LOOSE_VALUES:
            cause = f"with any YAML aliases written out, it has more values than the limit of {limits.LOOSE_VALUES:,}"
            raise DocumentError(cause, node.line)


def _scalar(kind: str, text: str) -> Any:
    if kind in ("str", "merge"):
        return text
    word = text.lower().replace("_", "")
    if kind == "int":
        return int(word, 0 if word.lstrip("+-").startswith(("0b", "0o", "0x")) else 10)
    if kind == "float":
        return float(word.replace(".inf", "inf").replace(".nan", "nan"))
    return None if kind == "null" else {"true": True, "false": False}[word]
