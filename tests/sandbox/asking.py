"""Requests in each format, spelt here so that no code of our client stands between a test and the sandbox."""

import json

import httpx_sse

CURRENT, EARLIER, HOSTED = "shannon-3", "shannon-2-pro", "Kimi-K3-3BIT-REAP"
OBJECT_ONLY, NO_FORMAT = "inkling-W4A16-AUTOROUND-REAP", "Laguna-S-2.1-W4A16-AUTOROUND-REAP"
ALL_CURRENT = [CURRENT, "shannon-3-pro", "shannon-3.1", "shannon-3.1-pro"]
ALL_EARLIER = ["shannon-1.6-lite", "shannon-1.6-pro", "shannon-2-lite", EARLIER, "shannon-coder-1"]
ALL_HOSTED = [HOSTED, OBJECT_ONLY, NO_FORMAT]
ALL_MODELS = ALL_CURRENT + ALL_EARLIER + ALL_HOSTED
PATHS = {"chat": "/chat/completions", "responses": "/responses", "messages": "/messages"}
ENDPOINTS = list(PATHS)


def closed(**properties):
    properties = {name: {"type": rule} if isinstance(rule, str) else rule for name, rule in properties.items()}
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def tool(name, description, **properties):
    return {"name": name, "description": description, "parameters": closed(**properties)}


ADA = "Ada Lovelace is 36 and lives in London."
ADA_AS_JSON = {"name": "Ada Lovelace", "age": 36, "city": "London"}
PERSON = closed(name="string", age="integer", city="string")
WEATHER = tool("get_weather", "Get the current weather in a city.", city="string")
STOCK = tool("get_stock", "Look up a share price.", ticker="string")
PARIS, PARIS_AND_ROME = "What is the weather in Paris?", "What is the weather in Paris and Rome?"


def spell_tool(endpoint, plain):
    if endpoint == "messages":
        return {"name": plain["name"], "description": plain["description"], "input_schema": plain["parameters"]}
    return {"type": "function", "function": plain} if endpoint == "chat" else {"type": "function", **plain}


def spell_choice(endpoint, choice):
    if choice in ("auto", "none", "required"):
        return {"type": choice.replace("required", "any")} if endpoint == "messages" else choice
    return {
        "chat": {"type": "function", "function": {"name": choice}},
        "responses": {"type": "function", "name": choice},
        "messages": {"type": "tool", "name": choice},
    }[endpoint]


def spell_format(endpoint, kind, **details):
    if endpoint == "responses":
        return {"text": {"format": {"type": kind, **details}}}
    return {"response_format": {"type": kind, **({"json_schema": details} if details else {})}}


def history_key(endpoint):
    return "input" if endpoint == "responses" else "messages"


def body(endpoint, prompt, model=CURRENT, *, schema=None, tools=(), choice=None, limit=None, **more):
    spelt = {"model": model, history_key(endpoint): [{"role": "user", "content": prompt}]}
    if limit or endpoint == "messages":
        spelt["max_output_tokens" if endpoint == "responses" else "max_tokens"] = limit or 1024
    if schema is not None:
        spelt |= spell_format(endpoint, "json_schema", name="answer", schema=schema)
    if tools:
        spelt["tools"] = [spell_tool(endpoint, plain) for plain in tools]
    if choice:
        spelt["tool_choice"] = spell_choice(endpoint, choice)
    return spelt | more


def text_of(reply):
    if "choices" in reply:
        return reply["choices"][0]["message"]["content"] or ""
    blocks = reply.get("content") or [part for item in reply["output"] for part in item.get("content", ())]
    return "".join(block.get("text", "") for block in blocks)


def calls_of(reply):
    """(id, name, arguments as sent)."""
    if "choices" in reply:
        listed = reply["choices"][0]["message"].get("tool_calls", ())
        return [(call["id"], call["function"]["name"], call["function"]["arguments"]) for call in listed]
    if "output" in reply:
        return [(i["call_id"], i["name"], i["arguments"]) for i in reply["output"] if i["type"] == "function_call"]
    return [(b["id"], b["name"], b["input"]) for b in reply["content"] if b["type"] == "tool_use"]


def called(reply):
    return [(name, json.loads(sent) if isinstance(sent, str) else sent) for _, name, sent in calls_of(reply)]


def with_results(endpoint, request, reply, results):
    """The next request: the reply as it came, then the results, paired with its calls in order."""
    pairs = [(call[0], result) for call, result in zip(calls_of(reply), results, strict=False)]
    if endpoint == "chat":
        more = [reply["choices"][0]["message"], *({"role": "tool", "tool_call_id": i, "content": r} for i, r in pairs)]
    elif endpoint == "responses":
        more = [*reply["output"], *({"type": "function_call_output", "call_id": i, "output": r} for i, r in pairs)]
    else:
        blocks = [{"type": "tool_result", "tool_use_id": i, "content": r} for i, r in pairs]
        more = [{"role": "assistant", "content": reply["content"]}, {"role": "user", "content": blocks}]
    return request | {history_key(endpoint): request[history_key(endpoint)] + more}


class Api:
    def __init__(self, http):
        self.http = http

    def post(self, endpoint, request, fault=""):
        return self.http.post(PATHS[endpoint], json=request, headers={"x-sandbox-fault": fault} if fault else {})

    def send(self, endpoint, request, fault=""):
        response = self.post(endpoint, request, fault)
        assert response.status_code == 200, response.text
        return response.json()

    def ask(self, endpoint, *arguments, fault="", **options):
        return self.send(endpoint, body(endpoint, *arguments, **options), fault)

    def answer(self, endpoint, *arguments, **options):
        return json.loads(text_of(self.ask(endpoint, *arguments, **options)))

    def refusal(self, endpoint, request):
        """(status, message)."""
        response = self.post(endpoint, request)
        error = response.json()["error"]
        assert error["type"] == "invalid_request_error"
        return response.status_code, error["message"]

    def events(self, endpoint, request):
        with httpx_sse.connect_sse(self.http, "POST", PATHS[endpoint], json=request | {"stream": True}) as source:
            return [event.json() for event in source.iter_sse() if event.data != "[DONE]"]


def text_deltas(events):
    deltas = [event["choices"][0]["delta"].get("content") for event in events if "choices" in event]
    deltas += [event["delta"] for event in events if event.get("type") == "response.output_text.delta"]
    deltas += [event["delta"].get("text") for event in events if event.get("type") == "content_block_delta"]
    return [delta for delta in deltas if delta]
