"""Judges a fixed schema against its original. It shares nothing with the doctor, so their slips cannot cancel."""

import json
import re
from urllib.parse import unquote

FORMATS = {"date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"}
BARRED = (
    {"allOf", "oneOf", "not", "if", "then", "else", "dependencies", "dependentRequired", "dependentSchemas", "$anchor"}
    | {"uniqueItems", "contains", "minContains", "maxContains", "prefixItems", "unevaluatedItems", "contentEncoding"}
    | {"propertyNames", "minProperties", "maxProperties", "patternProperties", "unevaluatedProperties"}
)
MEANINGFUL = {"type", "properties", "required", "enum", "items", "anyOf", "pattern", "minimum", "maximum"}
BOUNDS = {
    "number": ("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"),
    "string": ("minLength", "maxLength"),
    "array": ("minItems", "maxItems"),
}
BOUNDS["integer"] = BOUNDS["number"]


def subschemas(node):
    for key in ("properties", "$defs", "definitions", "patternProperties"):
        yield from ((key, sub) for sub in node.get(key, {}).values())
    for key in ("anyOf", "oneOf", "allOf", "prefixItems", "items", "additionalProperties", "not", "then", "else"):
        value = node.get(key, [])
        yield from ((key, sub) for sub in (value if isinstance(value, list) else [value]))


def types_of(node):
    declared = node.get("type", [])
    return {declared} if isinstance(declared, str) else set(declared)


def follow(root, reference):
    """The target of a local reference, or None."""
    address, _, fragment = reference.partition("#")
    if (address and address != root.get("$id", root.get("id", "")).rstrip("#")) or fragment[:1] not in ("", "/"):
        return None
    for key in unquote(fragment).split("/")[1:]:
        key = key.replace("~1", "/").replace("~0", "~")
        try:
            root = root[int(key)] if isinstance(root, list) else root[key]
        except (LookupError, ValueError):
            return None
    return root


def strict_faults(schema):
    """How a schema breaks OpenAI's strict mode."""
    faults = set()
    if schema.get("type") != "object" or "properties" not in schema or {"anyOf", "enum"} & set(schema):
        faults.add("root")
    fields = values = characters = 0
    pending = [(schema, 0)]
    for node, level in pending:
        if not isinstance(node, dict):
            faults.add("boolean schema")
            continue
        faults |= _node_faults(schema, node)
        level += "object" in types_of(node)
        faults |= {"depth"} if level > 10 else set()
        names = [*node.get("properties", ()), *node.get("$defs", ()), *node.get("definitions", ())]
        enum = node.get("enum", [])
        fields, values = fields + len(node.get("properties", ())), values + len(enum)
        characters += sum(len(text) for text in (*names, *enum, node.get("const")) if isinstance(text, str))
        if len(enum) > 250 and sum(len(str(value)) for value in enum) > 15_000:
            faults.add("size")
        for key, sub in subschemas(node):
            if key != "additionalProperties":
                pending.append((sub, 0 if key in ("$defs", "definitions") else level))
    return faults | ({"size"} if fields > 5000 or values > 1000 or characters > 120_000 else set())


def _node_faults(root, node):
    faults = BARRED & set(node)
    if "$ref" in node:
        is_plain = re.fullmatch(r"#(/(\$defs|definitions)/[^/]+)?", node["$ref"]) and len(node) == 1
        return faults if is_plain and follow(root, node["$ref"]) is not None else faults | {"$ref"}
    is_object = "object" in types_of(node) or "properties" in node
    broken = {
        "type": "type" not in node and "anyOf" not in node,
        "open": is_object and node.get("additionalProperties") is not False,
        "required": is_object and set(node.get("required", ())) != set(node.get("properties", ())),
        "items": "array" in types_of(node) and not isinstance(node.get("items"), dict),
        "format": node.get("format", "date") not in FORMATS,
        "lookaround": re.search(r"(?<!\\)\(\?<?[=!]", node.get("pattern", "")),
    }
    return faults | {name for name, is_broken in broken.items() if is_broken}


def alternatives(root, node, depth=0):
    """A schema as a list of alternatives, each a list of plain nodes that all hold."""
    if node is False:
        return []
    if not isinstance(node, dict) or depth > 12:
        return [[]]
    groups = [[follow(root, node["$ref"])]] if "$ref" in node else []
    groups += [[member] for member in node.get("allOf", ())] + [node[key] for key in ("anyOf", "oneOf") if key in node]
    found = [[node]]
    for group in groups:
        options = [option for member in group for option in alternatives(root, member, depth + 1)]
        found = [ours + theirs for ours in found for theirs in options][:400]
    return found


def _kind(value):
    if type(value) in (int, float):
        return "integer" if value == int(value) else "number"
    return {str: "string", bool: "boolean", dict: "object", list: "array"}.get(type(value), "null")


class View:
    """What a set of nodes that all hold says about one value."""

    def __init__(self, nodes):
        self.nodes = nodes
        typed = [types | ({"integer"} if "number" in types else set()) for types in map(types_of, nodes) if types]
        self.types = set.intersection(*typed) if typed else None
        lists = [[node["const"]] for node in nodes if "const" in node] + [n["enum"] for n in nodes if "enum" in n]
        fitting = [[value for value in each if self.types is None or _kind(value) in self.types] for each in lists]
        self.values = set.intersection(*({json.dumps(value) for value in each} for each in fitting)) if lists else None
        if self.values is not None:
            self.types = {_kind(json.loads(value)) for value in self.values}
        self.required = {name for node in nodes for name in node.get("required", ())}
        self.fields = {}
        for node in nodes:
            for name, field in node.get("properties", {}).items():
                self.fields.setdefault(name, []).append(field)
        self.items = [node["items"] for node in nodes if isinstance(node.get("items"), dict)]
        self.map_values = [
            sub
            for node in nodes
            for key, sub in subschemas(node)
            if key in ("patternProperties", "additionalProperties")
        ]
        self.map_values = [sub for sub in self.map_values if isinstance(sub, dict) and sub]

    def may_be(self, name):
        return self.types is None or name in self.types

    def bounds(self, name):
        found = {}
        for node in self.nodes:
            for key in BOUNDS.get(name, ()):
                if key in node and not isinstance(node[key], bool):
                    exclusive = f"exclusive{key.title()}"
                    found.setdefault(exclusive if node.get(exclusive) is True else key, []).append(node[key])
        tightest = {key: (max if "min" in key.lower() else min)(values) for key, values in found.items()}
        return tightest if self.values is None else {}


class Comparison:
    """Walks both schemas together, and names what the fixed one has lost."""

    def __init__(self, original, fixed, *, strict):
        self.original, self.fixed, self.strict = original, fixed, strict
        self._done = {}

    def losses(self):
        ours, theirs = [self.original], [self.fixed]
        losses = self._compare(ours, theirs)
        if losses and list(self.fixed.get("properties", ())) == ["value"]:
            return self._compare(ours, [self.fixed["properties"]["value"]])
        return losses

    def _compare(self, ours, theirs, optional=False):
        key = (*map(id, ours), None, *map(id, theirs), optional)
        if key not in self._done:
            self._done[key] = set()
            before = [View(nodes) for nodes in alternatives(self.original, {"allOf": ours})]
            after = [View(nodes) for nodes in alternatives(self.fixed, {"allOf": theirs})]
            self._done[key] = self._compare_views(before, after, optional)
        return self._done[key]

    def _compare_views(self, before, after, optional):
        before = [view for view in before if view.types != set()]
        losses = set()
        if self.strict and before:
            was_nullable, is_nullable = (any(view.may_be("null") for view in side) for side in (before, after))
            if (optional and not is_nullable) or (is_nullable and not optional and not was_nullable):
                losses.add("optionality")
        for view in before:
            for name in sorted(
                (view.types or ({"object"} if view.fields else {"array"} if view.items else set())) - {"null"}
            ):
                losses |= min(
                    (self._compare_as(name, view, other, before) for other in after), key=len, default={"type"}
                )
        return losses

    def _compare_as(self, name, view, other, siblings):
        is_encoded = (
            other.types
            and other.types <= {"string", "null"}
            and "JSON-encoded" in json.dumps([n.get("description") for n in other.nodes])
        )
        if self.strict and name == "object" and not view.fields:
            if view.map_values and other.may_be("array") and other.items:
                return self._compare_pairs(view, other)
            if is_encoded and not view.map_values:
                return set()
        if not other.may_be(name) or (other.types is None and view.types is not None):
            return set() if is_encoded and view.values and name in ("object", "array") else {"type"}
        losses = set()
        if view.values is not None:
            allowed = {value for sibling in siblings for value in sibling.values or ()} | {"null"}
            is_open = any(sibling.values is None for sibling in siblings)
            if (
                other.values is None
                or not view.values - {"null"} <= other.values
                or not (is_open or other.values <= allowed)
            ):
                losses.add("enum")
        elif other.values is not None:
            losses.add("enum")
        if self.strict and any(other.bounds(name).get(key) != value for key, value in view.bounds(name).items()):
            losses.add("bounds")
        if name == "array" and view.items:
            losses |= self._compare(view.items, other.items) if other.items else {"field"}
        return losses | (self._compare_fields(view, other, siblings) if name == "object" else set())

    def _compare_fields(self, view, other, siblings):
        losses = set()
        for name, field in view.fields.items():
            if name not in other.fields:
                losses.add("field")
            elif name not in view.required or not self.strict:
                losses |= self._compare(field, other.fields[name], optional=True)
            else:
                # Where a union became one object, a field that only some branches require is rightly optional.
                is_ever_optional = any(name not in sibling.required for sibling in siblings)
                losses |= min(
                    (self._compare(field, other.fields[name], each) for each in {False, is_ever_optional}), key=len
                )
        if not self.strict and not view.required <= other.required:
            losses.add("required")
        return losses

    def _compare_pairs(self, view, other):
        pairs = [View(nodes) for nodes in alternatives(self.fixed, {"allOf": other.items})]
        values = [pair.fields["value"] for pair in pairs if set(pair.fields) == {"key", "value"}]
        best = (
            min((self._compare([ours], theirs) for theirs in values), key=len, default={"field"})
            for ours in view.map_values
        )
        return set().union(*best)


def joiners_left(schema, *, inlines):
    """The `$ref`, `allOf` and `const` whose meaning Shannon's rewrite (if it `inlines`) or filter would change."""
    left, seen, pending = set(), set(), [schema]
    for node in pending:
        if not isinstance(node, dict) or id(node) in seen:
            continue
        seen.add(id(node))
        left |= {"const", "allOf"} & set(node) if inlines else {"const", "$ref"} & set(node)
        if inlines and "$ref" in node:
            definition = re.fullmatch(r"#/(\$defs|definitions)/[^/]+", node["$ref"]) and follow(schema, node["$ref"])
            shared = node.keys() & definition if isinstance(definition, dict) else ()
            if definition is None or any(node[key] != definition[key] for key in MEANINGFUL.intersection(shared)):
                left.add("$ref")
            pending.append(definition)
        pending += [sub for key, sub in subschemas(node) if key not in ("$defs", "definitions")]
    return left


def is_recursive(schema):
    finished = set()

    def reaches_itself(node, path):
        if not isinstance(node, dict) or id(node) in finished:
            return False
        if id(node) in path:
            return True
        below = [sub for key, sub in subschemas(node) if key not in ("$defs", "definitions")]
        below += [follow(schema, node["$ref"])] if "$ref" in node else []
        if any(reaches_itself(sub, path | {id(node)}) for sub in below):
            return True
        finished.add(id(node))
        return False

    return reaches_itself(schema, frozenset())
