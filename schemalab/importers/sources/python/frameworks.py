"""How the library behind a Python call sends the classes that it is handed."""

import ast
from collections.abc import Iterator
from dataclasses import replace

from schemalab.importers.sources.python.module import PythonModule
from schemalab.importers.sources.uses import Use

_INSTRUCTOR = Use("instructor", "tool", helper="if strict", rewrites="for some providers")
_LANGCHAIN = replace(_INSTRUCTOR, via="LangChain")
_PYDANTIC_AI = replace(_INSTRUCTOR, via="Pydantic AI")
_AGENTS = replace(_INSTRUCTOR, via="the OpenAI Agents SDK", strict=True)
_MCP = Use("an MCP server", "tool", helper="never")
TO_A_HELPER = {"response_format", "response_schema", "text_format", "output_format", "output_type"}
_TOOL_KEYS = {"parameters", "input_schema", "inputSchema", "parameters_json_schema"}

_Handed = Iterator[tuple[ast.expr, Use]]
_Options = dict[object, ast.expr]


def uses_in(module: PythonModule) -> dict[ast.ClassDef, list[Use]]:
    calls = _Calls(module)
    found: dict[ast.ClassDef, list[Use]] = {}
    for given, use in sorted(calls.handed(), key=lambda each: each[0].lineno):
        for node in ast.walk(given):  # as in `Iterable[User]`, or a list of tools
            if isinstance(definition := module.meaning(node), ast.ClassDef) and (use.via or node is given):
                found.setdefault(definition, []).append(replace(use, line=given.lineno))
    return found


class _Calls:
    def __init__(self, module: PythonModule) -> None:
        self._module = module
        self._nodes = list(ast.walk(module.tree))
        imported = [each.module or "" for each in self._nodes if isinstance(each, ast.ImportFrom) and not each.level]
        imported += [alias.name for each in self._nodes if isinstance(each, ast.Import) for alias in each.names]
        self._packages = {name.partition(".")[0] for name in imported}
        attributes = (each for each in self._nodes if isinstance(each, ast.Attribute))
        self._modes = {each.attr for each in attributes if module.name(each.value) == "Mode"}

    def handed(self) -> _Handed:
        for node in self._nodes:
            match node:
                case ast.Call(keywords=words):
                    options: _Options = {word.arg: word.value for word in words}
                    yield from self._in_call(node, options)
                    yield from self._as_json_schema(options)
                case ast.Dict(keys=keys, values=values):
                    pairs = zip(keys, values, strict=True)
                    yield from self._as_json_schema({_constant(key): value for key, value in pairs})
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    yield from self._in_tool_function(node)
                case (
                    ast.Assign(targets=[ast.Name(id="args_schema")], value=value)
                    | ast.AnnAssign(target=ast.Name(id="args_schema"), value=ast.expr() as value)
                ):
                    yield value, _LANGCHAIN

    def _in_call(self, call: ast.Call, options: _Options) -> _Handed:
        name = self._module.name(call)
        first = next(iter(call.args), None) or options.get("schema") or options.get("tools") or options.get("model")
        if first and name == "pydantic_function_tool":
            yield first, Use(f"`{name}()`", "tool")
        elif first and name == "bind_tools":
            yield first, _with_strict(_LANGCHAIN, options)
        elif first and name == "with_structured_output":
            yield first, self._structured_output(first, options)
        for key, value in options.items():
            if key == "response_model" and self._is_instructor(name):
                is_output = "JSON_SCHEMA" in self._modes
                use = replace(_INSTRUCTOR, role="output", strict=True) if is_output else _INSTRUCTOR
                yield value, _with_strict(use, options)
            elif key == "args_schema":
                yield value, _LANGCHAIN
            elif key in ("output_type", "result_type") and "pydantic_ai" in self._packages:
                use = _PYDANTIC_AI
                use = replace(use, role="output", strict=False) if self._module.name(value) == "NativeOutput" else use
                yield value, _with_strict(use, {word.arg: word.value for word in getattr(value, "keywords", ())})
            elif key in TO_A_HELPER:
                yield value, Use()

    def _is_instructor(self, called: str) -> bool:
        """FastAPI's routes have a `response_model` too."""
        is_route = called in ("get", "post", "put", "patch", "delete", "api_route", "add_api_route")
        return called.startswith("create") or ("instructor" in self._packages and not is_route)

    def _structured_output(self, given: ast.expr, options: _Options) -> Use:
        method = _constant(options.get("method"))
        if method == "function_calling":
            return _with_strict(_LANGCHAIN, options)
        bases = getattr(self._module.meaning(given), "bases", ())
        if method == "json_mode" or "TypedDict" in map(self._module.name, bases):
            return _with_strict(replace(_LANGCHAIN, role="output", strict=False), options)
        return replace(_LANGCHAIN, role="output", strict=True)  # a Pydantic class goes to `parse()`, whatever `strict`

    def _as_json_schema(self, options: _Options) -> _Handed:
        for key, value in options.items():
            match value:
                case ast.Call(func=ast.Attribute(value=model, attr="model_json_schema")):
                    if key in _TOOL_KEYS:
                        yield model, _with_strict(replace(_MCP, via="a tool's definition"), options)
                    elif key == "schema" and options.keys() & {"name", "type", "strict"}:
                        yield model, _with_strict(Use("a request", strict=False, helper="never"), options)

    def _in_tool_function(self, function: ast.FunctionDef | ast.AsyncFunctionDef) -> _Handed:
        for mark in function.decorator_list:
            options: _Options = {word.arg: word.value for word in getattr(mark, "keywords", ())}
            name = self._module.name(mark)
            if name == "function_tool":
                use = _with_strict(_AGENTS, options, "strict_mode")
            elif name not in ("tool", "tool_plain"):
                continue
            elif self._packages & {"mcp", "fastmcp"}:
                use = _MCP
            else:
                use = _PYDANTIC_AI if "pydantic_ai" in self._packages else replace(_LANGCHAIN, via=f"`@{name}`")
                use = _with_strict(use, options)
            hints = (each.annotation for each in [*function.args.args, *function.args.kwonlyargs])
            yield from ((hint, use) for hint in hints if hint and "Context" not in self._module.name(hint))


def _with_strict(use: Use, options: _Options, key: str = "strict") -> Use:
    return replace(use, strict=given) if isinstance(given := _constant(options.get(key)), bool) else use


def _constant(node: ast.expr | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None
