"""Exchanges that were never sent, put into a store as a watcher would."""

import json
import uuid

from msgspec.structs import replace

from schemalab import wire
from schemalab.conversation.exchange import Chunk, Exchange
from schemalab.history.recorder import Recorder
from schemalab.history.store import Filter


def record(store, body, reply=None, status=200, url="https://llm.example/v1/chat/completions", **fields):
    request, chunks = json.dumps({"model": "m", **body}).encode(), (Chunk(0, json.dumps(reply or {}).encode()),)
    exchange = Exchange(uuid.uuid4().hex, 0, "llm.example", "generic", wire.read_url(url)[0], url, request)
    return Recorder(store, "watch").record(replace(exchange, status=status, chunks=chunks, ending="complete", **fields))


def chat(*texts, system="Be brief"):
    turns = [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]
    return {"messages": [{"role": "system", "content": system}, *turns]}


def listed(store):
    return [(entry.prompt, entry.round) for entry in store.find(Filter())[0]]
