"""The operations of an OpenAPI 3 or Swagger 2 document as tools."""

import re
from collections.abc import Iterator
from typing import Any

from schemalab.importers import read_only
from schemalab.importers.imported import Imported, collect, object_schema
from schemalab.importers.standalone import Lifter
from schemalab.schema.refs import References
from schemalab.schema.walk import declared_types
from schemalab.text import jsontext, pointer
from schemalab.text.document import Document, DocumentError

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_NOT_SCHEMA = {"discriminator", "xml", "externalDocs", "example", "nullable", "collectionFormat", "$id", "$schema"}
_PARAMETER_ONLY = {"name", "in", "required", "description", "allowEmptyValue", "style", "explode"}

_Argument = tuple[str, str, Any, bool]  # name, location, schema, required


def read_openapi(document: Document) -> Imported:
    root = document.value
    family = "OpenAPI" if "openapi" in root else "Swagger"
    version = str(root[family.lower()])[:10]
    if not version.startswith(("2", "3")):
        raise DocumentError("only OpenAPI 3 and Swagger 2 are read", document.line(f"/{family.lower()}"))
    if not isinstance(root.get("paths"), dict):
        raise DocumentError("this document has no paths, so no operations", document.line("/paths"))
    reader = _Reader(document)
    return collect(f"{family} {version}", reader.operations(), reader.notes)


class _Reader:
    def __init__(self, document: Document) -> None:
        self.notes: list[str] = []
        self._document = document
        self._references = References(document.value)
        self._lifter = Lifter(document.value, self.notes, self._as_json_schema)

    def operations(self) -> Iterator[tuple[str, str, Any]]:
        for path, written in self._document.value["paths"].items():
            if path.startswith("x-"):
                continue
            place, item = self._follow(pointer.child("/paths", path), written)
            for method in item:
                if method in _METHODS:
                    yield self._tool(path, method, place, item)

    def _tool(self, path: str, method: str, place: str, item: dict[str, Any]) -> tuple[str, str, Any]:
        here, operation = self._follow(f"{place}/{method}", item[method])
        name = str(operation.get("operationId") or re.sub(r"\W+", "_", f"{method} {path}").strip("_"))
        words = (str(operation.get(key) or item.get(key) or "").strip() for key in ("summary", "description"))
        description = "\n\n".join(dict.fromkeys(filter(None, words))) or f"{method.upper()} {path}"
        if operation.get("deprecated") is True:
            self.notes.append(f"{name} is deprecated.")
        parameters = self._parameters(place, item) | self._parameters(here, operation)
        properties: dict[str, Any] = {}
        required = []
        for key, location, schema, needed in (*self._arguments(parameters), *self._body(name, here, operation)):
            while key in properties:
                self.notes.append(f"{name} has two inputs named {key}; the one in the {location} is {key}_{location}.")
                key = f"{key}_{location}"
            properties[key] = schema
            required += [key] if needed else []
        return name, description, read_only.settle(self._lifter.lift(object_schema(properties, required), name))

    def _parameters(self, place: str, holder: dict[str, Any]) -> dict[tuple[str, str], dict[str, Any]]:
        listed = holder.get("parameters") or []
        if not isinstance(listed, list):
            raise self._error("parameters must be a list", f"{place}/parameters")
        parameters = {}
        for index, written in enumerate(listed):
            here, parameter = self._follow(f"{place}/parameters/{index}", written)
            if parameter and not (parameter.get("name") and isinstance(parameter.get("in"), str)):
                raise self._error('a parameter needs "name" and "in"', here)
            if parameter:
                parameters[str(parameter["name"]), parameter["in"]] = parameter
        return parameters

    def _arguments(self, parameters: dict[tuple[str, str], dict[str, Any]]) -> Iterator[_Argument]:
        for (name, location), parameter in parameters.items():
            if location in ("header", "cookie"):
                self.notes.append(f"The {location} {name} is left out: your code sets it, not the model.")
                continue
            if "schema" in parameter or "content" in parameter:
                schema = parameter.get("schema", _media_schema(parameter.get("content")))
            else:  # Swagger 2 writes the schema's keywords on the parameter
                schema = {key: value for key, value in parameter.items() if key not in _PARAMETER_ONLY}
            required = location == "path" or parameter.get("required") is True
            yield "body" if location == "body" else name, location, _described(schema, parameter), required

    def _body(self, name: str, place: str, operation: dict[str, Any]) -> Iterator[_Argument]:
        _, body = self._follow(f"{place}/requestBody", operation.get("requestBody"))
        if (schema := _media_schema(body.get("content"))) is not None:
            yield "body", "request", _described(schema, body), body.get("required") is True
        elif body:
            self.notes.append(f"The body of {name} is left out: it has no schema.")

    def _follow(self, place: str, node: Any) -> tuple[str, dict[str, Any]]:
        """The object that stands at a place, behind any references; empty where there is none."""
        for _ in range(20):
            if not isinstance(node, dict | None):
                raise self._error("expected an object here", place)
            if not node or "$ref" not in node:
                return place, node or {}
            if (found := self._references.resolve(node["$ref"])) is None:
                self.notes.append(f"{jsontext.excerpt(node['$ref'])} is left out: it is not in this document.")
                return place, {}
            place, node = found
        raise self._error("this reference leads back to itself", place)

    def _as_json_schema(self, node: dict[str, Any]) -> dict[str, Any]:
        """One schema object of OpenAPI's older dialects, in JSON Schema 2020-12."""
        schema = {key: value for key, value in node.items() if key not in _NOT_SCHEMA and not key.startswith("x-")}
        if "example" in node:
            schema.setdefault("examples", [node["example"]])
        if not isinstance(schema.get("required", []), list):
            del schema["required"]
        if schema.get("type") == "file":
            schema |= {"type": "string", "format": "binary"}
        for exclusive, bound in (("exclusiveMinimum", "minimum"), ("exclusiveMaximum", "maximum")):
            if isinstance(schema.get(exclusive), bool) and schema.pop(exclusive) and bound in schema:
                schema[exclusive] = schema.pop(bound)
        if read_only.drop(schema, self._references):
            self.notes.append("Properties marked readOnly are left out: they belong to responses.")
        return _or_null(schema) if True in (node.get("nullable"), node.get("x-nullable")) else schema

    def _error(self, cause: str, place: str) -> DocumentError:
        return DocumentError(cause, self._document.line(place))


def _media_schema(content: Any) -> Any:
    """The schema of the JSON media type, else of the first that has one."""
    offers = content.items() if isinstance(content, dict) else ()
    schemas = {kind: media["schema"] for kind, media in offers if isinstance(media, dict) and "schema" in media}
    return schemas[min(schemas, key=lambda kind: "json" not in kind)] if schemas else None


def _described(schema: Any, holder: dict[str, Any]) -> dict[str, Any]:
    description = {"description": str(holder["description"])} if holder.get("description") else {}
    return (schema if isinstance(schema, dict) else {}) | description


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    types = declared_types(schema)
    if not types or schema.keys() & {"$ref", "allOf", "anyOf", "oneOf"}:
        return {"anyOf": [schema, {"type": "null"}]}
    if isinstance(schema.get("enum"), list) and None not in schema["enum"]:
        schema["enum"] = [*schema["enum"], None]
    return schema | {"type": list(dict.fromkeys([*types, "null"]))}
