"""Which of a Python text's functions a framework makes tools of, and under what name and description."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

from schemalab.importers.sources.python import PythonModule
from schemalab.importers.sources.python.module import subscripts, unquoted

Function = ast.FunctionDef | ast.AsyncFunctionDef

# FastMCP, LangChain, CrewAI, OpenAI Agents, Pydantic AI, Anthropic, Semantic Kernel, AutoGen and LlamaIndex.
_DECORATORS = {
    "tool",
    "tool_plain",
    "function_tool",
    "beta_tool",
    "beta_async_tool",
    "kernel_function",
    "ai_function",
    "register_for_llm",
}
_WRAPPERS = {"add_tool", "add_function", "from_function", "from_defaults", "Tool", "StructuredTool", "FunctionTool"}
_FUNCTION_KEYWORDS = ("fn", "func", "function", "coroutine", "async_fn")
_OPTIONS = {
    **dict.fromkeys(("name", "name_override", "name_or_callable", "name_or_fn"), "name"),
    **dict.fromkeys(("description", "description_override"), "description"),
    **dict.fromkeys(("args_schema", "fn_schema", "input_schema"), "schema"),
    "exclude_args": "excluded",
}
_SUPPLIED = re.compile(r"(Run|Tool|Current)?Context|RunContextWrapper|RunnableConfig|ToolRuntime|Injected\w+|Depends")


@dataclass(frozen=True)
class Mark:
    """What the framework is told about the tool, as it is written."""

    name: ast.expr | None = None
    description: ast.expr | None = None
    schema: ast.expr | None = None  # in place of the signature
    excluded: ast.expr | None = None  # the names of parameters that the model is not shown


def marked_functions(module: PythonModule) -> list[tuple[Function, Mark]]:
    """In the text's order, at any depth. A function that is registered twice is two tools."""
    nodes = list(ast.walk(module.tree))
    marked = [found for node in nodes for found in _registered(module, node)]
    known = {function for function, _ in marked}
    listed = dict.fromkeys(function for node in nodes for function in _listed(module, node) if function not in known)
    return sorted([*marked, *((function, Mark()) for function in listed)], key=lambda pair: pair[0].lineno)


def is_supplied(module: PythonModule, node: ast.expr | None) -> bool:
    """Whether a parameter with this hint or default is the framework's to fill, as with `Context | None`."""
    if isinstance(node := node and unquoted(node), ast.BinOp):
        return is_supplied(module, node.left) or is_supplied(module, node.right)
    if node and module.name(node) in ("Annotated", "Optional", "Union"):
        inner = subscripts(node)
        return any(
            is_supplied(module, each) for each in inner if each is inner[0] or not isinstance(each, ast.Constant)
        )
    return bool(_SUPPLIED.fullmatch(module.name(node))) and not isinstance(module.meaning(node), ast.AST)


def _registered(module: PythonModule, node: ast.AST) -> Iterator[tuple[Function, Mark]]:
    if isinstance(node, Function):
        for decorator in (each for each in node.decorator_list if module.name(each) in _DECORATORS):
            yield node, _mark(decorator, decorator.args) if isinstance(decorator, ast.Call) else Mark()
    elif isinstance(node, ast.Call) and module.name(node) in _DECORATORS | _WRAPPERS:
        named = (keyword.value for keyword in node.keywords if keyword.arg in _FUNCTION_KEYWORDS)
        if function := next(_functions(module, [*node.args[:2], *named]), None):
            call = node.func if isinstance(node.func, ast.Call) else node  # as in `mcp.tool(name="add")(plus)`
            yield function, _mark(call, [each for each in call.args if module.meaning(each) is not function])


def _listed(module: PythonModule, node: ast.AST) -> Iterator[Function]:
    """Those in `tools=[...]`, be that an argument or a variable."""
    match node:
        case (
            ast.keyword(arg=str() as name, value=ast.List(members) | ast.Tuple(members))
            | ast.Assign(targets=[ast.Name(name)], value=ast.List(members) | ast.Tuple(members))
        ) if name.lower() == "tools":
            yield from _functions(module, members)


def _functions(module: PythonModule, names: list[ast.expr]) -> Iterator[Function]:
    return (meaning for meaning in map(module.meaning, names) if isinstance(meaning, Function))


def _mark(call: ast.Call, positional: list[ast.expr]) -> Mark:
    given = dict(zip(("name", "description", "schema"), positional, strict=False))
    return Mark(
        **given | {_OPTIONS[keyword.arg]: keyword.value for keyword in call.keywords if keyword.arg in _OPTIONS}
    )
