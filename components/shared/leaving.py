"""Takes in what was still being typed when a page was reloaded or closed. catch_up.js sends it, a field at a time.

Streamlit cannot: it has not been told yet, and it abandons a run whose page has gone. Nothing is kept in the browser,
since a text may hold a key.
"""

import re

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from components.shared import state
from schemalab.errors import SchemaLabError
from schemalab.session.workspace_file import copy_of

_MOST_BYTES = 65_536  # browsers send no more from a page that is leaving


class _Typed(msgspec.Struct):
    screen: str  # its random name, which only that page knows
    field: str  # the widget's key, as its CSS class spells it
    value: str | int | float | None
    updates_drawn: int


async def _receive(request: Request) -> Response:
    length = request.headers.get("content-length", "")
    if not length.isdecimal() or int(length) > _MOST_BYTES:
        return Response(status_code=413)
    try:
        typed = msgspec.json.decode(await request.body(), type=_Typed)
    except (msgspec.DecodeError, UnicodeError):
        return Response(status_code=400)
    if screen := state.SCREENS.get(typed.screen):
        await run_in_threadpool(_take_in, screen, typed)
    return Response(status_code=204)


def _take_in(screen: state.Screen, typed: _Typed) -> None:
    session = screen.session
    key = next((key for key in list(screen.ties) if re.sub(r"[^\w-]", "-", key, flags=re.ASCII) == typed.field), "")
    with session.visitor.lock, state.acting_for(screen):
        tied = screen.ties.pop(key, None)  # so that a run which is under way does not put an older text over it
        if tied is None or isinstance(tied.seen, str) != isinstance(typed.value, str):
            return
        if tied.is_changed_to(typed.value, typed.updates_drawn):
            try:
                tied.assign(typed.value)
                copy_of(session.workspace)
            except (SchemaLabError, msgspec.ValidationError):  # a number that its field would have refused
                tied.assign(tied.seen)
        session.save()


ROUTE = Route("/{base:path}last-typed", _receive, methods=["POST"])
