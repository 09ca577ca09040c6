"""What the anthropic SDKs send, also through their clients for Bedrock and Vertex."""

from typing import Any

from schemalab import providers
from schemalab.wire.sdk.calls import Invocation, Outgoing, Schemas, SdkCalls, generated_call, is_type
from schemalab.wire.sdk.values import each_of, is_known_text, move, spread

_BETA = "anthropic-beta"
_VERSION = "2026-10-21"  # as anthropic 2.25 sends it to the clouds
_THREADS = "message-threads-2026-08-12"  # the beta on which its tool runners rest
_RUNNER_OPTIONS = ("max_iterations", "compaction_control", "compactionControl")


def _outgoing(call: Invocation, schemas: Schemas) -> Outgoing:
    base_url = call.base_url("base_url")
    if base_url and "base_url" not in call.settings:
        base_url = base_url.removesuffix("/v1")
    outgoing = generated_call(call, base_url, "/v1/messages")
    body = outgoing.body
    if ".beta." in f".{call.path}" and "betas" in body:
        betas = body.pop("betas")
        outgoing.headers.setdefault(_BETA, ",".join(betas) if _are_known(betas) else "computed")
    if call.name in ("tool_runner", "toolRunner"):
        body.update({} if call.is_python or "stream" in body else {"stream": False})
        body.setdefault("thread", {"type": "create"})
        outgoing.headers[_BETA] = f"{outgoing.headers.get(_BETA, '')},{_THREADS}".lstrip(",")
        outgoing.body = body = {key: value for key, value in body.items() if key not in _RUNNER_OPTIONS}
    if "tools" in body:
        body["tools"] = each_of(body["tools"], lambda tool: _tool(tool, schemas))
    if call.is_python and call.name != "create" and is_type(body.get("output_format")):
        body["output_format"] = _format(schemas.sent(body["output_format"]))
        body["output_config"] = spread(body.get("output_config"))
        move(body, "output_format", body["output_config"], "format")
    if "bedrock" in call.path.lower():
        _for_bedrock(outgoing, call.settings, is_mantle="Mantle" in call.path)
    elif "vertex" in call.path.lower():
        _for_vertex(outgoing, call.settings)
    return outgoing


def _are_known(betas: Any) -> bool:
    return isinstance(betas, list) and all(map(is_known_text, betas))


def _for_bedrock(outgoing: Outgoing, settings: dict[str, Any], is_mantle: bool) -> None:
    body, region = outgoing.body, settings["aws_region"] if is_known_text(settings.get("aws_region")) else "us-east-1"
    own = providers.sdk_address("AnthropicBedrockMantle" if is_mantle else "AnthropicBedrock", region)
    outgoing.base_url = outgoing.base_url if settings.get("base_url") else own
    if is_mantle:
        return
    action = "invoke-with-response-stream" if body.pop("stream", False) else "invoke"
    outgoing.path = f"/model/{body.pop('model', '$MODEL')}/{action}"
    body.setdefault("anthropic_version", _VERSION)
    if is_known_text(betas := outgoing.headers.pop(_BETA, None)):
        body.setdefault("anthropic_beta", betas.split(","))


def _for_vertex(outgoing: Outgoing, settings: dict[str, Any]) -> None:
    body, region = outgoing.body, settings.get("region") or "$REGION"
    if not settings.get("base_url"):
        outgoing.base_url = providers.sdk_address("AnthropicVertex", str(region)) + "/v1"
    place = f"/projects/{settings.get('project_id') or '$PROJECT'}/locations/{region}/publishers/anthropic"
    action = "streamRawPredict" if body.get("stream") else "rawPredict"
    outgoing.path = f"{place}/models/{body.pop('model', '$MODEL')}:{action}"
    body.setdefault("anthropic_version", _VERSION)


def _format(schema: Any) -> dict[str, Any]:
    return {"type": "json_schema", "schema": schema}


def _tool(tool: Any, schemas: Schemas) -> Any:
    """A function under `@beta_tool`."""
    if not (signature := schemas.signature(tool)):
        return tool
    properties: dict[str, Any] = {}
    definitions: dict[str, Any] = {}
    for name, schema in signature.parameters.items():
        if isinstance(schema, dict):
            definitions |= schema.pop("$defs", {})
            schema.setdefault("title", name.title().replace("_", " "))
            schema |= {"default": signature.defaults[name]} if name in signature.defaults else {}
            schema |= {"description": signature.descriptions[name]} if name in signature.descriptions else {}
        properties[name] = schema
    required = [name for name in properties if name not in signature.defaults]
    whole = {"$defs": definitions, "additionalProperties": False, "properties": properties, "required": required}
    whole = {key: value for key, value in whole.items() if value or key in ("additionalProperties", "properties")}
    own = {"name": signature.name, "description": signature.summary, "input_schema": whole | {"type": "object"}}
    return own | signature.options


def _script_tool(call: Invocation, schemas: Schemas) -> dict[str, Any]:
    tool = {key: value for key, value in call.options().items() if key not in ("run", "close")}
    move(tool, "inputSchema", tool, "input_schema")
    return {"type": "custom"} | tool | {"input_schema": schemas.plain(tool.get("input_schema"))}


def _helped_format(call: Invocation, schemas: Schemas) -> dict[str, Any]:
    is_as_written = spread(call.argument(1)).get("transform") is False
    return _format(call.argument(0) if is_as_written else schemas.sent(call.argument(0)))


_FORMATS = ("zodOutputFormat", "betaZodOutputFormat", "jsonSchemaOutputFormat", "betaJSONSchemaOutputFormat")

CALLS = SdkCalls(
    maker="anthropic",
    methods=r"messages\.(?:with_(?:raw|streaming)_response\.)?(?:create|parse|stream|tool_runner|toolRunner)",
    fields=("model", "messages"),
    outgoing=_outgoing,
    functions={
        "transform_schema": lambda call, schemas: schemas.sent(call.argument(0, "json_schema")),
        **dict.fromkeys(_FORMATS, _helped_format),
        **dict.fromkeys(("betaZodTool", "betaTool"), _script_tool),
    },
    types=r"anthropic\.types\.",
)
