"""Short ways for tests to ask the doctor."""

from schemalab import providers
from schemalab.doctor.diagnose import diagnose
from schemalab.doctor.fix import fix
from schemalab.text.document import Document

STRING = {"type": "string"}


def target_of(name):
    """From "provider", "provider model" or "provider model endpoint"; a model of "-" is the typical one."""
    return providers.target(*(None if word == "-" else word for word in name.split()))


def findings(value, name, **options):
    return diagnose(Document.of(value), target_of(name), **options).findings


def found(value, name, **options):
    return {(each.rule, each.effect, each.pointer) for each in findings(value, name, **options)}


def loud(value, name, **options):
    return {each for each in found(value, name, **options) if each[1] != "note"}


def fixed(value, name, **options):
    return fix(Document.of(value), target_of(name), **options)


def ref(name):
    return {"$ref": f"#/$defs/{name}"}


def record(**fields):
    return {"type": "object", "properties": fields}


def closed(**fields):
    return record(**fields) | {"required": list(fields), "additionalProperties": False}
