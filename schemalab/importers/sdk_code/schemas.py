"""The classes, Zod schemas and functions of a script, as the schemas that go into its request."""

import re
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from schemalab.importers.docstrings import read_docstring
from schemalab.importers.sdk_code import syntax
from schemalab.importers.sdk_code.script import Embedded, Helpers, Role
from schemalab.importers.sdk_code.settling import settle
from schemalab.importers.sdk_code.unknowns import Defined
from schemalab.importers.sources.reading import Budget
from schemalab.providers import Target
from schemalab.schema.walk import walk
from schemalab.text import pointer
from schemalab.text.document import Source, Span
from schemalab.wire.sdk.calls import Signature
from schemalab.wire.sdk.values import Entries, Key, Placeholder

_SAYS_WHAT_IT_IS = {"type", "$ref", "anyOf", "any_of", "oneOf", "allOf", "enum", "const"}
_ZOD = re.compile(r"(?:zod|z)\b")


@dataclass(frozen=True)
class ScriptSchemas:
    program: syntax.Program
    budget: Budget
    helpers: Helpers
    target: Target  # the SDK's own provider and format

    def plain(self, value: Any) -> Any:
        source = self._source(value)
        return _located(Embedded(source)) if source else value

    def sent(self, value: Any, role: Role = "output", provider: str = "") -> Any:
        source = self._of_object(value) if isinstance(value, dict) else self._source(value)
        target = replace(self.target, provider=provider or self.target.provider)
        helped = self.helpers(target, source, role) if source else None
        return _located(Embedded(source, helped)) if source and helped else self.plain(value)

    def name(self, value: Any) -> Any:
        return value.definition.name if isinstance(value, Defined) else value

    def docstring(self, value: Any) -> str | None:
        return value.definition.docstring if isinstance(value, Defined) else None

    def signature(self, value: Any) -> Signature | None:
        if not (isinstance(value, Defined) and isinstance(function := value.definition, syntax.Function)):
            return None
        docstring, parameters, defaults = read_docstring(function.docstring), {}, {}
        for target, default, annotation in function.parameters[bool(value.receiver) :]:
            name = getattr(target, "name", "")
            parameters[name] = self._of_annotation(annotation, target.at.span, name) if annotation else {}
            if default:
                computed = Placeholder("${…}", default.at.span)
                defaults[name] = default.value if isinstance(default, syntax.Constant) else computed
        returns = function.returns and self._of_annotation(function.returns, function.at.span, "result")
        words = function.docstring, docstring.description
        return Signature(function.name, *words, parameters, docstring.parameters, defaults, returns, {**value.members})

    def _of_annotation(self, annotation: Any, span: Span, name: str) -> Any:
        return self.plain(Placeholder(f"${{{name}}}", span, native=annotation))

    def _source(self, value: Any) -> Source | None:
        if not isinstance(value, Placeholder) or value.native is None or value.is_text:
            return None
        if not (self.program.is_python or _ZOD.match(value.path)):
            return None
        source = self.program.source_of(value.native)
        return source if _SAYS_WHAT_IT_IS & source.value.keys() else None

    def _of_object(self, schema: dict[str, Any]) -> Source | None:
        """A helper treats a schema that is written out as it does one that a class gave."""
        settled = settle(schema, schema.span.line if isinstance(schema, Entries) else 1, self.budget)
        if any(each.is_gap for each in settled.computed):
            return None
        syntax_name: Any = "Pydantic" if self.program.is_python else "Zod 4"
        return Source(self.program.text, schema, syntax_name, lambda: settled.places, False, root="")


def _located(embedded: Embedded) -> Any:
    """A copy in which each key has its line, and a field of an unknown type is a placeholder."""
    source, helped = embedded
    schema = helped.value if helped else source.value
    untyped = {place for place, node in walk(schema) if isinstance(node, dict) and not _SAYS_WHAT_IT_IS & node.keys()}

    def written(place: str) -> str:
        return helped.written_pointer(place.replace("/any_of/", "/anyOf/")) if helped else place

    def span(place: str) -> Span:
        line = source.line(written(place))
        return Span(line, line, 0, 0)

    def copy(value: Any, place: str) -> Any:
        if isinstance(value, list):
            return [copy(each, f"{place}/{index}") for index, each in enumerate(value)]
        if not isinstance(value, dict):
            return value
        if place in untyped and (origin := source.origin(written(place))) and source.blank_at(written(place)):
            return Placeholder(f"${{{origin.field}}}", span(place))
        places = ((key, pointer.child(place, key)) for key in value)
        entries = ((key if isinstance(key, Key) else Key(key, span(at)), copy(value[key], at)) for key, at in places)
        return Entries(entries, span(place))

    if isinstance(whole := copy(schema, ""), Entries):
        whole.origin = embedded
    return whole
