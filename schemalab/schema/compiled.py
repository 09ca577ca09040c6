"""jsonschema-rs, with its errors in our words. It follows ECMA patterns and bounds their backtracking."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import jsonschema_rs

from schemalab.errors import SchemaLabError
from schemalab.schema import patterns
from schemalab.schema.dialects import DIALECTS, NEWEST, Reading, readings, subschemas
from schemalab.schema.refs import References
from schemalab.schema.walk import walk
from schemalab.text import jsontext, pointer

MAX_PROBLEMS = 1000

_DRAFTS: dict[str, Any] = {
    "2020-12": jsonschema_rs.Draft202012Validator,
    "2019-09": jsonschema_rs.Draft201909Validator,
    "draft-07": jsonschema_rs.Draft7Validator,
    "draft-06": jsonschema_rs.Draft6Validator,
    "draft-04": jsonschema_rs.Draft4Validator,
}
FORMAT_CHECKS = {
    name: jsonschema_rs.Draft202012Validator({"format": name}, validate_formats=True).is_valid
    for names in (
        "date-time date time duration email idn-email hostname idn-hostname ipv4 ipv6 uri uri-reference iri",
        "iri-reference uuid uri-template json-pointer relative-json-pointer regex",
    )
    for name in names.split()
}
BACKTRACKS = "The pattern backtracks too much to be checked against this text; simplify it"
_PATTERNS = jsonschema_rs.FancyRegexOptions(backtrack_limit=patterns.MAX_BACKTRACKS)


class SchemaError(SchemaLabError):
    """The schema itself is invalid, so nothing can be judged by it."""

    def __init__(self, cause: str, place: str = "") -> None:
        super().__init__(f"The schema is invalid{f' at {place}' if place else ''}: {cause}")
        self.cause = cause
        self.pointer = place

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        return SchemaError, (self.cause, self.pointer)


@dataclass(frozen=True)
class Problem:
    """One violation. `pointer` is its place in the answer; `schema_pointer` and `line` name the keyword it breaks."""

    pointer: str
    schema_pointer: str
    keyword: str
    message: str
    line: int | None = None


class Compiled:
    """The library's validator, with no guard on its cost. `loops` gives some patterns a cheaper spelling."""

    def __init__(self, schema: Any, loops: dict[str, str]) -> None:
        self._references = References(schema)
        self._written = {spelt: pattern for pattern, spelt in loops.items()}
        self._reading, self._validator = _compile(
            _respelt(schema, lambda each: loops.get(each, each)) if loops else schema
        )

    def accepts(self, value: Any) -> bool:
        try:
            return bool(self._validator.is_valid(value))
        except ValueError:
            return False

    def problems(self, value: Any) -> list[Problem]:
        try:
            errors = islice(self._validator.iter_errors(value), MAX_PROBLEMS)
            found = (problem for error in errors for problem in _describe(error, self._references, self._written))
            return [replace(each, schema_pointer=self._reading.as_written(each.schema_pointer)) for each in found]
        except ValueError as error:
            return [Problem("", "", "", f"The value cannot be checked: {error}")]


def is_valid_in_its_draft(schema: Any) -> bool:
    """By the metaschema alone. Raises SchemaError where that cannot be applied."""
    spellings = (each.schema | {"$schema": DIALECTS[each.draft]} for each in readings(schema))
    try:
        return isinstance(schema, dict) and any(map(jsonschema_rs.meta.is_valid, spellings))
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise SchemaError(str(error)) from None


def is_pattern(text: str) -> bool:
    """Whether it is a regular expression as JavaScript reads them."""
    return FORMAT_CHECKS["regex"](text) or FORMAT_CHECKS["regex"](patterns.strictly_spelt(text))


def _compile(schema: Any) -> tuple[Reading, Any]:
    failures: list[tuple[Exception, Reading]] = []
    for reading in readings(schema):
        formats = None if reading.draft == NEWEST else FORMAT_CHECKS  # older drafts lack some, such as uuid
        for spelling in _spellings(reading.schema):
            try:
                return reading, _DRAFTS[reading.draft](
                    spelling, formats=formats, validate_formats=True, offline=True, pattern_options=_PATTERNS
                )
            except (ValueError, jsonschema_rs.ReferencingError) as error:
                failures.append((error, reading))
    failure, reading = failures[-1]  # the most lenient attempt's is the real fault
    raise _schema_error(failure, schema, reading)


def _spellings(schema: Any) -> Iterator[Any]:
    yield schema
    if (respelt := _respelt(schema, patterns.strictly_spelt)) != schema:
        yield respelt


def _respelt(schema: Any, spell: Callable[[str], str]) -> Any:
    """A copy, with each of its patterns spelt anew."""
    schema = deepcopy(schema)
    for node in {id(node): node for node in subschemas(schema).values()}.values():
        if isinstance(node.get("pattern"), str):
            node["pattern"] = spell(node["pattern"])
        if isinstance(node.get("patternProperties"), dict):
            node["patternProperties"] = {spell(key): sub for key, sub in node["patternProperties"].items()}
    return schema


def _schema_error(error: Exception, schema: Any, reading: Reading) -> SchemaError:
    if not isinstance(error, jsonschema_rs.ValidationError):
        return SchemaError(str(error))
    if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Referencing):
        references = References(schema)
        for place, node in walk(schema):
            if isinstance(node, dict) and "$ref" in node and references.resolve(node["$ref"], place) is None:
                cause = f"{jsontext.excerpt(node['$ref'])} names nothing in this schema, and nothing is fetched"
                return SchemaError(cause, f"{place}/$ref")
        return SchemaError(error.message)
    while branches := _branches(error):
        error = max((branch[0] for branch in branches if branch), key=lambda inner: len(inner.instance_path))
    return SchemaError(_message(error), reading.as_written(pointer.join(error.instance_path)))


def _branches(error: jsonschema_rs.ValidationError) -> list[list[jsonschema_rs.ValidationError]]:
    kinds = jsonschema_rs.ValidationErrorKind
    return error.kind.context if isinstance(error.kind, kinds.AnyOf | kinds.OneOfNotValid) else []


def _describe(
    error: jsonschema_rs.ValidationError, references: References, written: dict[str, str]
) -> Iterator[Problem]:
    """`written` gives the user's spelling of each pattern that the validator got in another."""
    # Where just one branch of a union is of the answer's kind, its faults say more than "no branch fits".
    meant = [branch for branch in _branches(error) if not any(_rules_out(inner, error) for inner in branch)]
    if len(meant) == 1 and meant[0]:
        for inner in meant[0]:
            yield from _describe(inner, references, written)
        return
    resource = references.resource((error.absolute_keyword_location or "").partition("#")[0])
    schema_pointer = pointer.join(written.get(str(step), step) for step in error.schema_path)
    if resource and not pointer.is_within(schema_pointer, resource):
        schema_pointer = resource + schema_pointer
    spelt = error.kind.pattern if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.Pattern) else ""
    message = _message(error).replace(spelt, written[spelt]) if spelt in written else _message(error)
    yield Problem(pointer.join(error.instance_path), schema_pointer, error.kind.name, message)


def _rules_out(inner: jsonschema_rs.ValidationError, union: jsonschema_rs.ValidationError) -> bool:
    """Whether a fault shows that its branch was not meant: the wrong type, or the wrong tag."""
    depth = len(inner.instance_path) - len(union.instance_path)
    kind = inner.kind
    is_tag = kind.name == "const" or (kind.name == "enum" and len(kind.value) == 1)
    return (depth == 0 and kind.name == "type") or (depth <= 1 and is_tag)


def _message(error: jsonschema_rs.ValidationError) -> str:
    """The validator's sentence, with a long quoted value cut short."""
    if isinstance(error.kind, jsonschema_rs.ValidationErrorKind.BacktrackLimitExceeded):
        return BACKTRACKS
    message = error.message
    if message.endswith('is not a "regex"') and isinstance(error.instance, str) and is_pattern(error.instance):
        return f"The pattern {jsontext.excerpt(error.instance)} is too large to compile; lower its counts"
    if len(message) > 160:
        message = message.replace(jsontext.compact(error.instance), jsontext.excerpt(error.instance, 60), 1)
    return message if len(message) <= 400 else f"{message[:200]} … {message[-160:]}"
