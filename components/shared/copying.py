"""Gives Copy the whole of a text that the page shows folded or clipped. page.js asks for it on the click."""

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from components.shared import state
from schemalab import limits
from schemalab.text import folding

_TEXTS_KEPT = 30  # for each tab; more than one page shows
_KEPT = "texts to copy"
_TICKET = "x-schemalab-copy"  # a header, since a proxy logs the path


def ticket_for(text: str) -> str:
    screen, name = state.screen(), str(hash(text))
    others = [(key, kept) for key, kept in screen.values.get(_KEPT, {}).items() if key != name]
    screen.values[_KEPT] = dict([*others, (name, text)][-_TEXTS_KEPT:])
    return f"{screen.name} {name}"


async def _give(request: Request) -> Response:
    screen_name, _, name = request.headers.get(_TICKET, "").partition(" ")
    screen = state.SCREENS.get(screen_name)
    if screen is None or (text := screen.values.get(_KEPT, {}).get(name)) is None:
        return Response(status_code=404)
    if folding.unfolded_size(text.encode(errors="replace")) > limits.WORKSPACE_BYTES:
        return Response(status_code=413)
    try:
        whole = await run_in_threadpool(folding.unfold, text, screen.session.store.files.get)
    except folding.MissingFile:
        return Response(status_code=404)
    return PlainTextResponse(whole.encode(errors="replace"))


ROUTE = Route("/{base:path}whole-text", _give, methods=["POST"])
