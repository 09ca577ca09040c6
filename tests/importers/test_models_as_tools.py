import pytest

from schemalab.errors import SchemaLabError
from schemalab.importers.recognise import tools_from
from schemalab.session.compose import read_tool_list

PYDANTIC = """class Weather(BaseModel):
    "Look it up."
    city: str

    @field_validator("city")
    def known(cls, city): ...
"""
ZOD = 'const Weather = z.object({ city: z.string() }).describe("Look it up.")'


@pytest.mark.parametrize(("text", "file"), [(PYDANTIC, ""), (PYDANTIC, "models.py"), (ZOD, ""), (ZOD, "tools.ts")])
def test_a_model_becomes_one_tool(text, file):
    [tool] = tools_from(text, file).tools
    assert (tool["name"], tool["description"], tool["parameters"]["required"]) == ("Weather", "Look it up.", ["city"])


def test_beside_a_function_a_model_is_only_a_type():
    assert [tool["name"] for tool in tools_from(f"{PYDANTIC}\ndef report(of: Weather): ...").tools] == ["report"]


@pytest.mark.parametrize("text", [PYDANTIC, ZOD])
def test_code_in_the_tools_editor_is_pointed_to_import(text):
    with pytest.raises(SchemaLabError, match="under Import"):
        read_tool_list(text)
