"""The types and keywords of JSON Schema, in drafts 4 to 2020-12."""

TYPES = ("string", "number", "integer", "boolean", "object", "array", "null")

_OF_TYPE = {
    "object": "properties required additionalProperties patternProperties propertyNames minProperties maxProperties "
    "unevaluatedProperties dependencies dependentRequired dependentSchemas",
    "array": "items prefixItems additionalItems unevaluatedItems minItems maxItems uniqueItems contains minContains "
    "maxContains",
    "string": "minLength maxLength pattern format",
    "number": "minimum maximum exclusiveMinimum exclusiveMaximum multipleOf",
}
SPEAKS_OF = {keyword: name for name, keywords in _OF_TYPE.items() for keyword in keywords.split()}
CONSTRAINTS = frozenset(SPEAKS_OF).union(
    ("type", "enum", "const", "allOf", "anyOf", "oneOf", "not", "if", "then", "else"),
    ("$ref", "$dynamicRef", "$recursiveRef"),
)
KNOWN = CONSTRAINTS.union(
    ("$schema", "$id", "id", "$anchor", "$dynamicAnchor", "$recursiveAnchor", "$vocabulary", "$comment"),
    ("$defs", "definitions", "title", "description", "default", "examples", "example", "deprecated", "nullable"),
    ("readOnly", "writeOnly", "contentEncoding", "contentMediaType", "contentSchema", "discriminator"),
)
