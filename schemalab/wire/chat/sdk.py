"""What the openai SDKs send for `chat.completions`."""

from typing import Any

from schemalab import providers
from schemalab.wire.sdk.calls import Invocation, Outgoing, Schemas, SdkCalls, generated_call, is_type
from schemalab.wire.sdk.values import Placeholder, is_known_text, spread

RAW = r"(?:with_(?:raw|streaming)_response\.)?"


def client_call(call: Invocation, path: str, *, is_deployed: bool = False) -> Outgoing:
    """`is_deployed` says that Azure has this path under each deployment."""
    outgoing = generated_call(call, call.base_url("base_url", "api_base"), path)
    if "Azure" not in call.path:
        return outgoing
    settings = call.settings
    outgoing.query["api-version"] = settings.get("api_version")
    if not is_known_text(settings.get("base_url")):
        endpoint = settings.get("azure_endpoint") or settings.get("endpoint")
        is_written = isinstance(endpoint, str) and endpoint.startswith("http")
        outgoing.base_url = (
            f"{str(endpoint).rstrip('/') if is_written else providers.sdk_address('AzureOpenAI')}/openai"
        )
    deployment = settings.get("azure_deployment") or settings.get("deployment") or outgoing.body.get("model")
    if is_deployed and deployment and "/deployments" not in outgoing.base_url:
        outgoing.base_url += f"/deployments/{deployment}"
    return outgoing


def strict_format(model: Any, schemas: Schemas) -> Any:
    """The details of the output format for a class; a placeholder where the class is not in the script."""
    schema = schemas.sent(model)
    return (
        schema if isinstance(schema, Placeholder) else {"schema": schema, "name": schemas.name(model), "strict": True}
    )


def zod_format(call: Invocation, schemas: Schemas) -> dict[str, Any]:
    return spread(call.argument(2)) | {
        "name": call.argument(1),
        "strict": True,
        "schema": schemas.sent(call.argument(0)),
    }


def zod_function(call: Invocation, schemas: Schemas) -> dict[str, Any]:
    options = call.options()
    function = {key: value for key, value in options.items() if key in ("name", "description")}
    return function | {"parameters": schemas.sent(options.get("parameters"), "tool"), "strict": True}


class ModelTool(dict[str, Any]):
    """What `pydantic_function_tool` gives, which the Responses helpers know by its type."""


def _pydantic_function_tool(call: Invocation, schemas: Schemas) -> ModelTool:
    model = call.argument(0, "model")
    name = call.keywords.get("name") or schemas.name(model)
    function = {"name": name, "strict": True, "parameters": schemas.sent(model, "tool")}
    description = call.keywords.get("description") or schemas.docstring(model)
    return ModelTool(type="function", function=function | ({"description": description} if description else {}))


def _outgoing(call: Invocation, schemas: Schemas) -> Outgoing:
    outgoing = client_call(call, "/chat/completions", is_deployed=True)
    body = outgoing.body
    if call.is_python and is_type(body.get("response_format")):
        details = strict_format(body["response_format"], schemas)
        body["response_format"] = details if is_type(details) else {"type": "json_schema", "json_schema": details}
    if call.is_python and call.name == "parse":
        body.setdefault("stream", False)
    return outgoing


CALLS = SdkCalls(
    maker="openai",
    methods=rf"chat\.{RAW}completions\.{RAW}(?:create|parse|stream)|ChatCompletion\.a?create",
    fields=("model", "messages"),
    outgoing=_outgoing,
    functions={
        "pydantic_function_tool": _pydantic_function_tool,
        "to_strict_json_schema": lambda call, schemas: schemas.sent(call.argument(0, "model")),
        "zodResponseFormat": lambda call, schemas: {"type": "json_schema", "json_schema": zod_format(call, schemas)},
        "zodFunction": lambda call, schemas: {"type": "function", "function": zod_function(call, schemas)},
    },
    types=r"openai\.types\.",
)
