"""Reads YAML 1.2 as JSON data: dates stay text, keys become strings and no tag is constructed."""

import re
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode
from ruamel.yaml.reader import ReaderError

from schemalab import limits
from schemalab.text import pointer
from schemalab.text.document.model import DocumentError, Places

_STANDARD = "tag:yaml.org,2002:"
_CONSTRUCTED = {_STANDARD + name for name in ("null", "bool", "int", "float")}


def read_yaml(text: str, max_depth: int) -> tuple[Any, Places]:
    loader = YAML(typ="safe", pure=True)
    loader.composer.warn_double_anchors = False
    try:
        root = loader.compose(text)
    except MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        raise DocumentError(_cause(error, text, mark.line), mark.line + 1, mark.column + 1) from None
    except ReaderError as error:
        raise DocumentError(
            "YAML cannot hold this control character", text.count("\n", 0, error.position) + 1
        ) from None
    except (AssertionError, KeyError):  # how the library refuses a version
        raise DocumentError("only YAML 1.1 and 1.2 are read", text.count("\n", 0, text.find("%YAML")) + 1) from None
    except (OverflowError, ValueError):
        raise DocumentError("this escape names no character", text.count("\n", 0, text.find("\\U")) + 1) from None
    if root is None:
        raise DocumentError("there is nothing here but comments")
    reader = _Reader(loader, max_depth, room=2 * len(text) + limits.SCHEMA_BYTES // 4)
    reader.places.lines[""] = _line(root)
    return reader.value(root, "", 0), reader.places


def _cause(error: MarkedYAMLError, text: str, row: int) -> str:
    nearby = "\n".join(text.split("\n")[max(row - 1, 0) : row + 1])
    if ":\xa0" in nearby:
        return "YAML needs a plain space after a colon, and this line or the one before has a no-break space"
    if re.search(r"^ *\t", nearby, re.MULTILINE):
        return "YAML cannot be indented with tabs; use spaces"
    return f"YAML: {', '.join(filter(None, (error.context, error.problem)))}"


class _Reader:
    def __init__(self, loader: YAML, max_depth: int, room: int) -> None:
        self.loader = loader
        self.max_depth = max_depth
        self.room = room  # aliases let a few lines stand for a huge value
        self.places = Places()

    def value(self, node: Node, place: str, depth: int) -> Any:
        self._spend(node, depth)
        if isinstance(node, MappingNode):
            return self._members(node, place, depth)
        if isinstance(node, SequenceNode):
            self.places.lines.update((f"{place}/{index}", _line(item)) for index, item in enumerate(node.value))
            return [self.value(item, f"{place}/{index}", depth + 1) for index, item in enumerate(node.value)]
        if node.tag not in _CONSTRUCTED:
            # An escaped surrogate pair arrives in halves.
            return str(node.value).encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")
        try:
            return self.loader.constructor.construct_object(node)
        except (ValueError, LookupError):
            raise DocumentError("this value is too large, or does not fit its YAML type", _line(node)) from None

    def _members(self, node: Node, place: str, depth: int) -> dict[str, Any]:
        members: dict[str, Any] = {}
        siblings: set[str] = set()
        for key, value in node.value:
            if not isinstance(key, ScalarNode):
                raise DocumentError("a key must be plain text", _line(key))
            self._spend(key, depth)
            if key.tag == _STANDARD + "merge":
                for source in value.value if isinstance(value, SequenceNode) else [value]:
                    if not isinstance(source, MappingNode):
                        raise DocumentError("<< can only merge mappings", _line(key))
                    merged = self.value(source, place, depth + 1)
                    members.update((name, item) for name, item in merged.items() if name not in members)
                continue
            member = pointer.child(place, key.value)
            self.places.add_key(member, _line(key), key.value, siblings)
            members[key.value] = self.value(value, member, depth + 1)
        return members

    def _spend(self, node: Node, depth: int) -> None:
        if not str(node.tag).startswith(_STANDARD) or "python/" in str(node.tag):
            raise DocumentError(f"the YAML tag {node.tag} has no meaning in JSON", _line(node))
        if depth > self.max_depth:
            raise DocumentError(f"nested deeper than the limit of {self.max_depth} levels", _line(node))
        self.room -= 1 + len(node.value) if isinstance(node, ScalarNode) else 2
        if self.room < 0:
            raise DocumentError("its YAML aliases expand past the size limit", _line(node))


def _line(node: Node) -> int:
    return int(node.start_mark.line) + 1
