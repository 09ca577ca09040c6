"""The little of Python and JavaScript that building a request takes, in one shape for both."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from schemalab.text.document import Source, Span


class At(NamedTuple):
    span: Span
    native: Any  # the parser's own node


@dataclass(eq=False)
class Node:
    at: At


@dataclass(eq=False)
class Opaque(Node):
    """Its value is unknown, but what it holds may make a request."""

    inner: Sequence[Node] = ()


@dataclass(eq=False)
class Constant(Node):
    value: Any


@dataclass(eq=False)
class Name(Node):
    name: str


@dataclass(eq=False)
class Import(Node):
    path: str


@dataclass(eq=False)
class Member(Node):
    owner: Node
    key: Node


@dataclass(eq=False)
class Spread(Node):
    value: Node


@dataclass(eq=False)
class ListOf(Node):
    members: Sequence[Node]


@dataclass(eq=False)
class ObjectOf(Node):
    entries: Sequence[tuple[Node, Node] | Spread]
    is_keywords: bool = False


@dataclass(eq=False)
class Operation(Node):
    operator: str  # as Python spells it; also `??`, `if` for a choice, and `text` for a template
    operands: Sequence[Node]


@dataclass(eq=False)
class Call(Node):
    callee: Node
    arguments: ListOf
    keywords: ObjectOf | None = None


class Parameter(NamedTuple):
    target: Node
    default: Node | None = None
    annotation: Any = None


@dataclass(eq=False)
class Function(Node):
    name: str
    parameters: Sequence[Parameter]
    body: Node
    more_keywords: str = ""  # the name after `**`
    docstring: str = ""
    returns: Any = None
    decorators: Sequence[Node] = ()


@dataclass(eq=False)
class Class(Node):
    name: str
    body: Node
    docstring: str = ""


@dataclass(eq=False)
class Assign(Node):
    target: Node
    value: Node
    is_local: bool = True


@dataclass(eq=False)
class Leave(Node):
    """A return, with its value; or a break, a continue or a raise."""

    value: Node | None = None


@dataclass(eq=False)
class Branch(Node):
    test: Node
    then: Node
    otherwise: Node


@dataclass(eq=False)
class Loop(Node):
    target: Node
    over: Node
    body: Node


@dataclass(eq=False)
class Block(Node):
    statements: Sequence[Node]
    is_scope: bool = False


@dataclass(frozen=True)
class Program:
    text: str
    is_python: bool
    body: Block
    source_of: Callable[[Any], Source]  # the schema that a native node stands for
