"""Small requests in Gemini's, Converse's and Ollama's formats, and a typical fault for each rule about them."""

import json
from typing import NamedTuple

from tests.doctor.request.bodies import QUESTION, STRING, closed, tool

SCHEMA = closed(a=STRING)
JSON = {"responseMimeType": "application/json"}
SIGNED = {"thoughtSignature": "c2ln"}


def content(role, *parts):
    return {"role": role, "parts": list(parts)}


def gemini(*turns, **fields):
    return {"contents": [content("user", {"text": "Go on."}), *turns], **fields}


def declared(**fields):
    return [{"functionDeclarations": [{"name": "f", **fields}]}]


def message(role, *blocks):
    return {"role": role, "content": list(blocks)}


def spec(schema=SCHEMA, **fields):
    return {"tools": [{"toolSpec": {"name": "f", "inputSchema": {"json": schema}} | fields}]}


def converse(*turns, **fields):
    return {"messages": [message("user", {"text": "Go on."}), *turns], "toolConfig": spec()} | fields


def text_format(schema):
    return {"textFormat": {"type": "json_schema", "structure": {"jsonSchema": {"name": "a", "schema": schema}}}}


def ollama(*turns, **fields):
    return {"model": "m", "messages": [QUESTION, *turns], "options": {}} | fields


def capital(**keywords):
    return {"type": "OBJECT", "properties": {"a": {"type": "STRING", **keywords}}}


CALL = {"functionCall": {"name": "f", "args": {}}}
RESPONSE = {"functionResponse": {"name": "f", "response": {"a": 1}}}
USE = {"toolUse": {"toolUseId": "t1", "name": "f", "input": {}}}
RESULT = {"toolResult": {"toolUseId": "t1", "content": [{"text": "ok"}]}}
OLLAMA_CALL = {"role": "assistant", "content": "", "tool_calls": [{"function": {"name": "f", "arguments": {}}}]}
CHAT_FORMAT = {"type": "json_schema", "json_schema": {"name": "a", "schema": SCHEMA}}
S3 = {"format": "png", "source": {"s3Location": {"uri": "s3://a/b"}}}
SOUND = {
    "gemini": gemini(
        content("model", CALL | SIGNED, CALL),
        content("user", RESPONSE, RESPONSE),
        tools=declared(parameters=capital(nullable=True)),
        toolConfig={"functionCallingConfig": {"mode": "ANY", "allowedFunctionNames": ["f"]}},
        generationConfig=JSON | {"responseJsonSchema": SCHEMA},
    ),
    "converse": converse(
        message("assistant", USE), message("user", RESULT), outputConfig=text_format(json.dumps(SCHEMA))
    ),
    "ollama": ollama(OLLAMA_CALL, {"role": "tool", "content": "ok"}, format=SCHEMA),
}


class Fault(NamedTuple):
    """`target` is "provider model endpoint". With `needs_error`, nothing is said of the request without its error."""

    target: str
    body: dict
    rule: str
    pointer: str
    error: str = ""
    has_repair: bool = True
    needs_error: bool = False


G, V, B, NOVA, OLLAMA = "gemini - gemini", "vertex - gemini", "bedrock", "bedrock amazon.nova-pro", "ollama - ollama"
PARAMETERS = "/tools/0/functionDeclarations/0/parameters"
SCHEMA_TEXT = "/outputConfig/textFormat/structure/jsonSchema/schema"
BY_ERROR = {"has_repair": False, "needs_error": True}
FAULTS = [
    Fault(
        G,
        gemini(tools=declared(parameters=SCHEMA)),
        "gemini.outside-subset",
        f"{PARAMETERS}/additionalProperties",
        "Unknown name \"additionalProperties\" at 'tools[0].function_declarations[0].parameters': Cannot find field.",
    ),
    Fault(
        G,
        gemini(
            generation_config={
                "response_mime_type": "application/json",
                "response_schema": {"any_of": [capital(const="a")]},
            }
        ),
        "gemini.unknown-field",
        "/generation_config/response_schema/any_of/0/properties/a/const",
        "Unknown name \"const\" at 'generation_config.response_schema.any_of[0].properties[0].value'",
    ),
    Fault(
        V,
        gemini(tools=declared(parameters=capital(multipleOf=2))),
        "gemini.outside-subset",
        f"{PARAMETERS}/properties/a/multipleOf",
    ),
    Fault(
        G,
        gemini(generationConfig={"responseSchema": capital()}),
        "request.no-mime-type",
        "/generationConfig/responseSchema",
        "Response_schema with a response mime type 'text/plain' is unsupported",
    ),
    Fault(
        G,
        gemini(generationConfig=JSON | {"responseSchema": capital(), "responseJsonSchema": SCHEMA}),
        "request.second-schema",
        "/generationConfig/responseSchema",
    ),
    Fault(G, gemini(response_format=CHAT_FORMAT), "request.foreign-format", "/response_format"),
    Fault(G, gemini(temperature=1), "request.foreign-field", "/temperature", 'Unknown name "temperature"'),
    Fault(G, gemini(generationConfig={"temperature": 3}), "request.out-of-range", "/generationConfig/temperature"),
    Fault(G, gemini(generationConfig={"max_tokens": 9}), "request.foreign-field", "/generationConfig/max_tokens"),
    Fault(G, gemini(tools=[tool("chat")]), "request.tool-shape", "/tools/0", "Unknown name \"type\" at 'tools[0]':"),
    Fault(G, gemini(systemInstruction="Be brief."), "request.text-not-parts", "/systemInstruction"),
    Fault(G, {"messages": [QUESTION], "generationConfig": {}}, "request.foreign-history-field", "/messages"),
    Fault(G, gemini(content("assistant", {"text": "So."})), "request.role", "/contents/1/role", "use a valid role"),
    Fault(G, gemini(content("system", {"text": "So."})), "request.system-turn", "/contents/1"),
    Fault(G, gemini(content("model")), "request.empty-turn", "/contents/1", "contents.parts must not be empty"),
    Fault(
        G,
        gemini(tools=declared(), toolConfig={"functionCallingConfig": {"mode": "REQUIRED"}}),
        "request.choice-shape",
        "/toolConfig/functionCallingConfig",
    ),
    Fault(
        V,
        gemini(content("model", CALL | SIGNED, CALL), content("user", RESPONSE)),
        "request.call-without-result",
        "/contents/1/parts/1",
        "Please ensure that the number of function response parts is equal to the number of function call parts",
    ),
    Fault(
        G,
        gemini(content("model", {"text": "So."}), content("user", RESPONSE)),
        "request.result-without-call",
        "/contents/2/parts/0",
        "Please ensure that function response turn comes immediately after a function call turn.",
    ),
    Fault(
        G,
        gemini(content("model", {"function_call": {"name": "f"}}), content("user", RESPONSE)),
        "request.no-thought-signature",
        "/contents/1/parts/0",
        "Function call is missing a thought_signature in functionCall parts.",
    ),
    Fault(
        G,
        gemini(content("model", CALL | SIGNED), content("user", {"functionResponse": {"name": "f", "response": "1"}})),
        "request.result-not-object",
        "/contents/2/parts/0/functionResponse/response",
    ),
    Fault(
        "gemini gemini-2.5-flash gemini",
        gemini(tools=declared(), generationConfig=JSON),
        "gemini.json-with-tools",
        "/generationConfig/responseMimeType",
        "Function calling with a response mime type: 'application/json' is unsupported",
    ),
    Fault(
        G,
        gemini(generationConfig={"responseLogprobs": True, "logprobs": 2}),
        "gemini.logprobs",
        "/generationConfig/responseLogprobs",
        "Logprobs is not enabled for this model",
        needs_error=True,
    ),
    Fault(
        V,
        gemini(content("user", {"file_data": {"file_uri": "https://example.test/a.png"}})),
        "vertex.file-not-fetched",
        "/contents/1/parts/0/file_data/file_uri",
        "Cannot fetch content from the provided URL.",
        **BY_ERROR,
    ),
    Fault(
        B,
        converse(outputConfig=text_format(json.dumps(closed(a={"type": "number", "minimum": 1})))),
        "bedrock.bound",
        SCHEMA_TEXT,
        "output_config.format.schema: For 'number' type, property 'minimum' is not supported",
    ),
    Fault(B, converse(outputConfig=text_format('{"type": "object"}')), "anthropic.open-object", SCHEMA_TEXT),
    Fault(B, converse(outputConfig=text_format("{'type'")), "not-a-schema", SCHEMA_TEXT, has_repair=False),
    Fault(B, converse(outputConfig=text_format(SCHEMA)), "request.schema-not-text", SCHEMA_TEXT),
    Fault(B, converse(toolConfig=spec(inputSchema=SCHEMA)), "request.tool-shape", "/toolConfig/tools/0"),
    Fault(B, converse(toolConfig={"tools": [tool("messages")]}), "request.tool-shape", "/toolConfig/tools/0"),
    Fault(
        NOVA,
        converse(toolConfig=spec(name="a.b")),
        "bedrock.tool-name",
        "/toolConfig/tools/0/toolSpec/name",
        "Value 'a.b' at 'toolConfig.tools.1.member.toolSpec.name' failed to satisfy constraint: Member must satisfy "
        "regular expression pattern: [a-zA-Z0-9_-]+",
    ),
    Fault(
        B,
        converse(toolConfig=spec(description="")),
        "bedrock.empty-description",
        "/toolConfig/tools/0/toolSpec/description",
    ),
    Fault(
        B, converse(toolConfig=spec() | {"toolChoice": "required"}), "request.choice-shape", "/toolConfig/toolChoice"
    ),
    Fault(B, converse(inferenceConfig={"temperature": 1.5}), "request.out-of-range", "/inferenceConfig/temperature"),
    Fault(B, converse(system="Be brief."), "request.text-not-parts", "/system"),
    Fault(B, converse({"role": "user", "content": "So."}), "request.text-not-parts", "/messages/1/content"),
    Fault(
        B,
        converse(message("assistant", {"text": ""}, {"text": "So."})),
        "request.empty-text",
        "/messages/1/content/0",
        "The text field in the ContentBlock object at messages.1.content.0 is blank.",
    ),
    Fault(
        B,
        converse(message("assistant", USE), message("user", {"text": "So."})),
        "request.call-without-result",
        "/messages/1/content/0",
        "Expected toolResult blocks at messages.2.content for the following Ids: t1",
    ),
    Fault(
        B,
        converse(message("assistant", {"text": "So."}), message("user", RESULT)),
        "request.result-without-call",
        "/messages/2/content/0",
        "The number of toolResult blocks at messages.2.content exceeds the number of toolUse blocks of previous turn.",
    ),
    Fault(
        B,
        converse(message("assistant", {"reasoningContent": {"reasoningText": {"text": "Hm."}}}, {"text": "So."})),
        "request.no-signature",
        "/messages/1/content/0",
    ),
    Fault(
        B,
        converse(message("assistant", USE), message("user", RESULT), toolConfig=None),
        "bedrock.no-tool-config",
        "/messages/1/content/0/toolUse",
        "The toolConfig field must be defined when using toolUse and toolResult content blocks.",
        has_repair=False,
    ),
    Fault(
        NOVA,
        converse(messages=[message("assistant", {"text": "So."})]),
        "bedrock.first-turn",
        "/messages/0/role",
        "A conversation must start with a user message.",
        **BY_ERROR,
    ),
    Fault(
        B,
        converse(message("user", {"video": S3})),
        "bedrock.video",
        "/messages/1/content/0/video",
        "This model doesn't support the video content block that you provided.",
        **BY_ERROR,
    ),
    Fault(
        B,
        converse(message("user", {"image": S3})),
        "bedrock.s3-location",
        "/messages/1/content/0/image/source/s3Location",
        "This model doesn't support the s3Uri field.",
        **BY_ERROR,
    ),
    Fault(
        NOVA,
        converse(
            message("assistant", USE),
            message("user", {"toolResult": {"toolUseId": "t1", "content": [{"document": S3}]}}),
        ),
        "bedrock.file-in-result",
        "/messages/2/content/0/toolResult/content/0/document",
        "Malformed input request: #/messages/2/content/0: extraneous key [toolResult] is not permitted",
        **BY_ERROR,
    ),
    Fault(OLLAMA, ollama(format="json_object"), "request.format-type", "/format", 'invalid format: "json_object"'),
    Fault(OLLAMA, ollama(format=json.dumps(SCHEMA)), "request.format-type", "/format"),
    Fault(OLLAMA, ollama(format=CHAT_FORMAT), "request.format-type", "/format/type", "invalid JSON schema in format"),
    Fault(OLLAMA, ollama(format={"name": "a", "schema": SCHEMA}), "wrapper", "/format"),
    Fault(OLLAMA, ollama(format={"type": "objct"}), "unknown-type", "/format/type", "invalid JSON schema in format"),
    Fault(OLLAMA, ollama(response_format=CHAT_FORMAT), "request.foreign-format", "/response_format"),
    Fault(OLLAMA, ollama(max_tokens=9), "request.foreign-field", "/max_tokens"),
    Fault(OLLAMA, ollama(think="yes"), "ollama.think-value", "/think", "invalid think value", has_repair=False),
    Fault(OLLAMA, ollama(think=True), "ollama.no-thinking", "/think", "m does not support thinking", needs_error=True),
    Fault(OLLAMA, ollama(tools=[tool("chat")]), "ollama.no-tools", "/tools", "m does not support tools", **BY_ERROR),
    Fault(
        OLLAMA,
        ollama({"role": "user", "content": [{"type": "text", "text": "So."}]}),
        "request.wrong-type",
        "/messages/1/content",
        "json: cannot unmarshal array into Go struct field ChatRequest.messages.content of type string",
    ),
    Fault(
        OLLAMA,
        ollama(OLLAMA_CALL | {"tool_calls": [{"function": {"name": "f", "arguments": "{}"}}]}),
        "request.input-not-object",
        "/messages/1/tool_calls/0/function/arguments",
        "Value looks like object, but can't find closing '}' symbol",
    ),
]
