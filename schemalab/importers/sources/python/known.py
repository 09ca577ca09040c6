"""The types that Python and Pydantic bring, and the JSON Schema that Pydantic gives each."""

from typing import Any

_FORMATS = {
    "binary": "bytes StrictBytes",
    "base64": "Base64Str Base64Bytes",
    "base64url": "Base64UrlStr Base64UrlBytes",
    "date": "date PastDate FutureDate",
    "date-time": "datetime AwareDatetime NaiveDatetime PastDatetime FutureDatetime",
    "time": "time",
    "duration": "timedelta",
    "email": "EmailStr",
    "name-email": "NameEmail",
    "path": "Path PurePath PosixPath PurePosixPath NewPath",
    "file-path": "FilePath",
    "directory-path": "DirectoryPath",
    "regex": "Pattern",
    "uuid": "UUID",
    "ipv4": "IPv4Address",
    "ipv6": "IPv6Address",
    **{f"uuid{version}": f"UUID{version}" for version in (1, 3, 4, 5, 6, 7, 8)},
    **{name.lower(): name for kind in ("4", "6", "Any") for name in (f"IPv{kind}Network", f"IPv{kind}Interface")},
    "ipvanyaddress": "IPvAnyAddress",
}
_URL = {"type": "string", "format": "uri", "minLength": 1}

PLAIN: dict[str, dict[str, Any]] = {
    **{name: {"type": "string", "format": word} for word, names in _FORMATS.items() for name in names.split()},
    **{name: {"type": "string"} for name in ("str", "StrictStr", "Text", "LiteralString", "complex")},
    **{name: {"type": "integer"} for name in ("int", "StrictInt")},
    **{name: {"type": "number"} for name in ("float", "StrictFloat", "FiniteFloat")},
    **{name: {"type": "boolean"} for name in ("bool", "StrictBool")},
    **{name: {} for name in ("Any", "object", "Hashable", "type", "Type")},
    **dict.fromkeys(("AnyUrl", "AnyHttpUrl", "FileUrl", "FtpUrl", "AnyWebsocketUrl", "RedisDsn"), _URL),
    **{name: _URL | {"maxLength": 2083} for name in ("HttpUrl", "WebsocketUrl")},
    **{name: {"type": "string", "format": "password", "writeOnly": True} for name in ("SecretStr", "SecretBytes")},
    "PostgresDsn": _URL | {"format": "multi-host-uri"},
    "Fraction": {"anyOf": [{"type": "number"}, {"type": "string", "format": "fraction"}]},
    "None": {"type": "null"},
}
# Types that refuse more than their schema says, since they ask the clock or the disk.
STRICTER_THAN_THEY_SAY = {
    *("PastDate", "FutureDate", "PastDatetime", "FutureDatetime", "FilePath", "DirectoryPath", "NewPath")
}
# Each is a plain type with one bound at zero.
SIGNED = {
    f"{sign}{kind.title()}": (kind, bound)
    for sign, bound in (("Positive", "gt"), ("Negative", "lt"), ("NonNegative", "ge"), ("NonPositive", "le"))
    for kind in ("int", "float")
}
CONSTRAINED = {f"con{kind.lower()}": kind for kind in ("str", "int", "float", "bytes", "Decimal", "date")}
CONSTRAINED |= {f"con{kind}": kind for kind in ("list", "set", "frozenset")}
ARRAYS = {"list", "sequence", "mutablesequence", "iterable", "collection", "deque", "generator", "tuple"}
SETS = {"set", "frozenset", "abstractset", "mutableset"}
MAPS = {"dict", "mapping", "mutablemapping", "defaultdict", "ordereddict", "counter"}
TRANSPARENT = {"ReadOnly", "Final", "InitVar", "SerializeAsAny", "SkipValidation", "OnErrorOmit"}

BOUNDS = {"ge": "minimum", "gt": "exclusiveMinimum", "le": "maximum", "lt": "exclusiveMaximum"}
BOUNDS |= {"multiple_of": "multipleOf"}
LIMITS = {*BOUNDS, "min_length", "max_length", "pattern", "max_digits", "decimal_places", "discriminator"}
OLD_SPELLINGS = {"min_items": "min_length", "max_items": "max_length", "regex": "pattern"}

# What stands in `Annotated`, with the names of its positional arguments.
MARKS = {
    **dict.fromkeys(("Field", "Query", "Body"), ("default",)),
    **dict.fromkeys(("field", "Interval", "StringConstraints"), ()),
    **{name.title(): (name,) for name in ("ge", "gt", "le", "lt")},
    "MultipleOf": ("multiple_of",),
    "MinLen": ("min_length",),
    "MaxLen": ("max_length",),
    "Len": ("min_length", "max_length"),
    "Discriminator": ("discriminator",),
    "Tag": ("tag",),
    "Doc": ("doc",),
    "WithJsonSchema": ("json_schema", "mode"),
    "deprecated": ("deprecated",),
}
FIELD_CALLS = {"Field", "field", "Query", "Body"}
VALIDATORS = {"AfterValidator", "BeforeValidator", "WrapValidator", "PlainValidator", "Predicate"}
HARMLESS_MARKS = {"PlainSerializer", "WrapSerializer", "Strict", "AllowInfNan", "FailFast", "SerializeAsAny"}
# Any other keyword of `Field` goes into the schema as it is.
FIELD_OPTIONS = {
    *LIMITS,
    *("default", "default_factory", "alias", "alias_priority", "validation_alias", "serialization_alias", "title"),
    *("field_title_generator", "description", "examples", "exclude", "exclude_if", "include", "deprecated", "frozen"),
    *("json_schema_extra", "validate_default", "repr", "init", "init_var", "kw_only", "strict", "allow_inf_nan"),
    *("coerce_numbers_to_str", "union_mode", "fail_fast", "allow_mutation", "const", "unique_items"),
    *("primary_key", "foreign_key", "index", "unique", "nullable", "ondelete", "sa_column", "sa_type"),  # SQLModel
    *("sa_column_args", "sa_column_kwargs", "schema_extra"),
}
