import subprocess
import sys

import pydantic
import pytest

import schemalab


def test_every_public_name_exists_and_is_documented():
    assert all(getattr(schemalab, name).__doc__ for name in schemalab.__all__)
    with pytest.raises(AttributeError):
        _ = schemalab.nothing


def test_importing_the_package_loads_nothing_and_validating_loads_nothing_heavy():
    code = (
        "import sys, schemalab; print([name for name in sys.modules if name.startswith('schemalab.')]);"
        "schemalab.validate({}, '1'); print({'pydantic', 'pandas', 'httpx', 'streamlit', 'IPython'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["[]", "set()"]


class Person(pydantic.BaseModel):
    age: int


AGE = {"properties": {"age": {"type": "integer"}}}


@pytest.mark.parametrize(
    ("schema", "line"),
    [
        (AGE, 4),
        (Person.model_json_schema(), 5),
        ("```json\n{properties: {\n  age: {type: 'integer'},}}\n```", 3),
        (b"properties:\n  age:\n    type: integer", 3),
    ],
)
def test_validate_takes_a_schema_in_any_form_and_gives_the_line(schema, line):
    assert schemalab.validate(schema, '{"age": 3}').valid
    [problem] = schemalab.validate(schema, '{"age": "3"}').problems
    assert (problem.pointer, problem.line) == ("/age", line)


def test_boolean_schemas_and_broken_answers_are_verdicts():
    assert schemalab.validate(True, "1").valid
    assert schemalab.validate(False, "1").kind == "invalid"
    assert schemalab.validate(AGE, '{"age": ').kind == "cut_off"


@pytest.mark.parametrize(
    ("schema", "text"), [({"enum": {1}}, "1"), ({"const": float("nan")}, "1"), (3, "1"), ("{", "1"), ({}, {"a": 1})]
)
def test_what_cannot_be_read_raises_our_error(schema, text):
    with pytest.raises(schemalab.SchemaLabError):
        schemalab.validate(schema, text)
