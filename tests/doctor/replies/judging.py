"""A request and the bytes of its reply -> the verdict, as a proxy would get it."""

import json

from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.history.review import Review

CITY = {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]}
TRIP = {
    "type": "object",
    "properties": {"stops": {"type": "array", "items": CITY}, "days": {"type": "integer"}},
    "required": ["stops"],
}


def tool(name, schema, **more):
    return {"type": "function", "function": {"name": name, "parameters": schema, **more}}


TOOLS = [tool("get_weather", CITY), tool("plan_trip", TRIP)]


def asking(prompt="Is it raining in Oslo?", **fields):
    return {"model": "m", "messages": [{"role": "user", "content": prompt}], **fields}


def wanting(schema, strict=True, **fields):
    wanted = {"type": "json_schema", "json_schema": {"name": "answer", "strict": strict, "schema": schema}}
    return asking(response_format=wanted, **fields)


def verdict_of(request, reply, endpoint="chat", provider="generic"):
    data = reply if isinstance(reply, bytes) else json.dumps(reply).encode()
    sent, chunks = json.dumps(request).encode(), (Chunk(0, data),)
    exchange = Exchange("1", 0, "Test", provider, endpoint, "", sent, status=200, chunks=chunks, ending="complete")
    return Review.of_exchange(exchange).verdict


def causes_of(*arguments, **options):
    return [cause.rule.removeprefix("reply.") for cause in verdict_of(*arguments, **options).causes]
