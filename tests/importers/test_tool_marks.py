"""Functions that a framework's decorator or call makes tools of."""

import pytest

from schemalab.importers.recognise import tools_from

ADD = 'def plus(a: int):\n    """Own words."""\n'
OTHERS = 'def helper(x: int): ...\n@mcp.resource("a://b")\ndef page(): ...\ndef main(): ...\n'


def named(source):
    return [(tool["name"], tool["description"]) for tool in tools_from(source).tools]


@pytest.mark.parametrize(
    "source",
    [
        f'@mcp.tool(name="add", description="Adds.")\n{ADD}',
        f'@tool("add", description="Adds.", return_direct=True)\n{ADD}',
        f'from langchain_core.tools import tool as lc\nWORDS = "Adds."\n@lc("add", description=WORDS)\n{ADD}',
        f'@function_tool(name_override="add", description_override="Adds.")\n{ADD}',
        f'@agent.tool_plain(name="add", description="Adds.")\n{ADD}',
        f'@beta_tool(name="add", description="Adds.")\nasync {ADD}',
        'class P:\n    @kernel_function(name="add", description="Adds.")\n    def plus(self, a: int): ...\n',
        'def register(mcp):\n    @mcp.tool("add", description="""\n        Adds.""")\n    def _plus(a: int): ...\n',
        f'{ADD}mcp.add_tool(plus, name="add", description="Adds.")\n',
        f'{ADD}mcp.tool(name="add", description="Adds.")(plus)\n',
        f'{ADD}t = StructuredTool.from_function(func=plus, name="add", description="Adds.")\n',
        f'{ADD}agent = Agent("m", tools=[Tool(plus, name="add", description="Adds.")])\n',
    ],
)
def test_a_given_name_and_description_replace_the_functions_own(source):
    assert named(source + OTHERS) == [("add", "Adds.")]


@pytest.mark.parametrize(
    "source",
    [f"@mcp.tool\n{ADD}", f'@mcp.tool(title="Add")\n{ADD}', f"{ADD}agent = Agent(tools=[plus, WebSearch()])\n"],
)
def test_only_marked_functions_are_tools(source):
    imported = tools_from(source + OTHERS)
    assert [(tool["name"], tool["description"]) for tool in imported.tools] == [("plus", "Own words.")]
    assert "helper is left out: the code does not make it a tool." in imported.notes


def test_without_marks_main_and_resources_are_no_tools():
    assert [name for name, _ in named(ADD + OTHERS)] == ["plus", "helper"]


def test_a_model_beside_main_is_the_tool():
    assert named("class Order(BaseModel):\n    n: int\n\ndef main(): ...\n")[0][0] == "Order"


def test_a_computed_name_gets_a_note():
    imported = tools_from(f"@tool(make_name())\n{ADD}")
    assert imported.tools[0]["name"] == "plus"
    assert "without its given name" in " ".join(imported.notes)


@pytest.mark.parametrize(
    "source",
    [
        "class In(BaseModel):\n    city: str\n@tool(args_schema=In)\ndef f(**given): ...",
        '@tool("f", "Looks.", {"city": str})\nasync def f(args): ...',
        '@tool(args_schema={"properties": {"city": {"type": "string"}}})\ndef f(**given): ...',
        '@mcp.tool(exclude_args=["user"])\ndef f(city: str, user: str = "", ctx: Context | None = None): ...',
        "@function_tool\ndef f(ctx: RunContextWrapper[Deps], city: str): ...",
        "@tool\ndef f(city: str, state: Annotated[dict, InjectedState], config: RunnableConfig): ...",
        "@mcp.tool\ndef f(city: str, db: Db = Depends(connect)): ...",
    ],
)
def test_the_parameters_are_those_that_the_model_is_shown(source):
    assert tools_from(source).tools[0]["parameters"]["properties"] == {"city": {"type": "string"}}
