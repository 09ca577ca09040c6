"""How the library behind a JavaScript call sends the schema that it is handed."""

import re
from dataclasses import replace

from schemalab.importers.sources.script.module import ScriptModule
from schemalab.importers.sources.script.sites import Site, option
from schemalab.importers.sources.script.zod.expressions import version_of
from schemalab.importers.sources.uses import Use

_VERCEL = Use("the Vercel AI SDK", helper="never", rewrites="for some providers")
_LANGCHAIN = replace(_VERCEL, via="LangChain")
_AGENTS = Use("the OpenAI Agents SDK", strict=True, helper="never", rewrites="always")
_MCP = Use("an MCP server", helper="never")
_VERCEL_OUTPUTS = ("generateObject", "streamObject", "object", "array")


def use_at(module: ScriptModule, site: Site) -> Use | None:
    use = _tool(module, site) if site.is_tool else _output(module, site)
    return use and replace(use, line=module.line(site.schema))


def _tool(module: ScriptModule, site: Site) -> Use:
    if re.fullmatch(r"zod\w*Function", site.callee):
        return Use(f"`{site.callee}()`", "tool")
    if site.is_converted and not _imports(module, "ai"):
        use = replace(_MCP, via="a tool's definition")
    elif site.callee == "registerTool" or not site.key:
        use = _MCP
    elif site.key == "schema":
        use = _LANGCHAIN
    elif site.key == "parameters" and _imports(module, "@openai/agents"):
        use = _AGENTS
    elif _imports(module, "ai"):
        use = _VERCEL
    else:
        use = replace(_VERCEL, via=f"`{site.callee}()`" if site.callee else "a tool's definition")
    return replace(use, role="tool", strict=_strict(module, site, use.strict))


def _output(module: ScriptModule, site: Site) -> Use | None:
    if site.callee == "withStructuredOutput":
        method = module.code(option(module, site.options, "method"))[1:-1]
        if method == "functionCalling":
            return replace(_LANGCHAIN, role="tool", strict=_strict(module, site, None))
        helper = replace(_LANGCHAIN, helper="if strict") if version_of(module) == 3 else _LANGCHAIN
        return replace(helper, strict=method != "jsonMode")
    if site.callee in _VERCEL_OUTPUTS:
        use = replace(_VERCEL, strict=not _is_turned_off(module, site))
        return replace(use, rewrites="always") if _needs_wrapping(module, site) else use
    if site.key == "outputType" and _imports(module, "@openai/agents"):
        return _AGENTS
    if site.is_converted and site.key == "schema":
        return Use("a request", strict=_strict(module, site, False), helper="never")
    return Use() if site.callee.endswith("Format") else None


def _strict(module: ScriptModule, site: Site, default: bool | None) -> bool | None:
    return {"true": True, "false": False}.get(module.code(option(module, site.options, "strict")), default)


def _needs_wrapping(module: ScriptModule, site: Site) -> bool:
    """An array's element is put inside an object, so it need not be one itself."""
    is_element = site.key == "element" or module.code(option(module, site.options, "output"))[1:-1] == "array"
    return is_element and not re.match(r"[\w$]+\s*\.\w*[oO]bject\(", module.code(module.followed(site.schema)))


def _is_turned_off(module: ScriptModule, site: Site) -> bool:
    node = site.options
    while node and not (given := option(module, node, "providerOptions")):
        node = node.parent
    return bool(node and re.search(r"strictJsonSchema\W+false", module.code(given)))


def _imports(module: ScriptModule, package: str) -> bool:
    return bool(re.search(rf"""(?:from |require\()["']{package}(?:[/-][\w/-]+)?["']""", module.text))
