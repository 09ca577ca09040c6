"""Where things stand in a Zod text."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from tree_sitter import Node

from schemalab.doctor.advice.model import Edit
from schemalab.importers.sources.script.module import ScriptModule, descendants, part, parts
from schemalab.text.document import Origin, Source

_NOT_ITS_OWN = ("object", "arrow_function", "function_expression")  # other fields, and the code of refinements


class Call(NamedTuple):
    """`receiver.name(arguments)`, where the receiver may be `z` itself."""

    node: Node
    receiver: Node
    name: Node
    arguments: list[Node]


class ZodCode:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.module = ScriptModule(source.text)
        spans = ((self.module.span(node), node) for node in descendants(self.module.tree))
        self._nodes = {(span.start, span.end): node for span, node in spans}

    def expression(self, origin: Origin) -> Node | None:
        span = origin.type_span or origin.span
        node = self._nodes.get((span.start, span.end))
        return part(node, "value") if node and node.type == "variable_declarator" else node

    def calls(self, expression: Node) -> Iterator[Call]:
        """Those in it and in the constants that it uses, the outermost first."""
        pending, seen = [expression], {expression.id}
        for node in pending:
            if call := as_call(node):
                yield call
            below = [*parts(node), self.module.assigned(node)]
            pending += (
                new := [each for each in below if each and each.type not in _NOT_ITS_OWN and each.id not in seen]
            )
            seen.update(each.id for each in new)

    def chain(self, expression: Node) -> Iterator[Call]:
        """The calls that make the value itself, and not a part of it, from the last to the first."""
        seen: set[int] = set()
        while (call := as_call(self.module.followed(expression))) and call.node.id not in seen:
            seen.add(call.node.id)
            yield call
            expression = call.receiver

    def find(self, expression: Node, names: Collection[str]) -> Call | None:
        return next((call for call in self.calls(expression) if self.text_of(call.name) in names), None)

    def is_first(self, call: Call) -> bool:
        """Whether it is called on `z`, or on a part of it such as `z.iso`."""
        head = part(call.receiver, "object") or call.receiver
        return head.type == "identifier" and self.module.assigned(head) is None

    def namespace(self, expression: Node) -> str:
        """What `z` is called here."""
        heads = (self.text_of(call.receiver) for call in self.calls(expression) if self.is_first(call))
        return next(heads, "z").partition(".")[0]

    def text_of(self, node: Node) -> str:
        return self.module.code(node)

    def replacing(self, node: Node, text: str) -> Edit:
        span = self.module.span(node)
        return Edit(span.start, span.end, text)

    def removing(self, call: Call) -> Edit:
        return Edit(self.module.span(call.receiver).end, self.module.span(call.node).end, "")


def as_call(node: Node | None) -> Call | None:
    function = part(node, "function") if node and node.type == "call_expression" else None
    receiver, name = (part(function, "object"), part(function, "property")) if function else (None, None)
    return Call(node, receiver, name, parts(part(node, "arguments"))) if node and receiver and name else None
