"""How widgets meet the drafts.

The drafts are the truth, and widgets are tied to them. Streamlit may abandon a run at any point, callbacks included,
so a change is found by comparing at the start of each run, and a button only queues its action.
"""

import time
import uuid
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta, timezone
from typing import Any, Protocol, TypeVar
from weakref import WeakValueDictionary

import streamlit as st

from components.shared import visitor
from schemalab import limits
from schemalab.errors import SchemaLabError
from schemalab.session.session import Session

Value = TypeVar("Value")

# Ace reports its text 200 ms after the last key.
_EDITOR_DELAY = 0.3
_UPDATES_DRAWN = "updates-drawn"


class Watched(Protocol):
    def wait(self, timeout: float | None = None) -> bool: ...


@dataclass
class Tie:
    seen: Any
    assign: Callable[[Any], object]
    is_editor: bool = False
    outdated: tuple[tuple[int, Any], ...] = ()  # what it held before the last few updates, by their numbers

    def is_changed_to(self, value: Any, updates_drawn: int) -> bool:
        """A report that left the browser before an update arrived still holds the old value, which is no edit."""
        is_echo = any(number > updates_drawn and value == old for number, old in self.outdated)
        return value != self.seen and not is_echo and not (self.is_editor and value is None)


@dataclass
class Screen:
    """What belongs to one tab's drawing, as opposed to its work."""

    session: Session
    name: str  # another after a restart; it starts with "new" if none of the visitor's work was found
    ties: dict[str, Tie] = field(default_factory=dict)
    actions: deque[Callable[[], object]] = field(default_factory=deque)
    due: deque[tuple[float, Callable[[], object]]] = field(default_factory=lambda: deque(maxlen=1))
    memos: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    values: dict[str, Any] = field(default_factory=dict)
    watching: tuple[Watched, Callable[[], None]] | None = None
    messages: list[tuple[str, str]] = field(default_factory=list)
    page: str = ""
    arrivals: int = 0  # how often this tab has come to another page
    destination: str | None = None
    catch_ups: int = 0
    updates: int = 0  # how often we have changed what a widget holds


SCREENS: WeakValueDictionary[str, Screen] = WeakValueDictionary()  # by name
_acting_for: ContextVar[Screen | None] = ContextVar("acting for", default=None)


def screen() -> Screen:
    if absent := _acting_for.get():
        return absent
    current: Screen | None = st.session_state.get("screen")
    if current is None:
        opened = visitor.open_session()
        if opened.access.host:
            limits.share_the_machine()
        name = "new" * opened.visitor.drafts.is_new + uuid.uuid4().hex
        current = st.session_state["screen"] = SCREENS[name] = Screen(opened, name)
    return current


@contextmanager
def acting_for(absent: Screen) -> Iterator[None]:
    """Outside a run, Streamlit does not know whose screen it is."""
    token = _acting_for.set(absent)
    try:
        yield
    finally:
        _acting_for.reset(token)


def session() -> Session:
    return screen().session


def hide_keys(html: str) -> str:
    """Only the field that a key was typed into shows it. A page that refuses its visitor has no session."""
    return session().visitor.keyring.hide_known(html) if "screen" in st.session_state else html


def begin_run(page: str) -> None:
    """Take in what the user changed, do what they clicked, and only then take in what changed elsewhere."""
    current = screen()
    current.watching = None
    if page != current.page:
        current.messages.clear()
        current.session.drafts.clear_notices()
        current.page = page
        current.arrivals += 1
    updates_drawn = int(st.session_state.get(_UPDATES_DRAWN) or 0)
    for key, tied in list(current.ties.items()):
        if key not in st.session_state:
            current.ties.pop(key, None)
        elif tied.is_changed_to(value := st.session_state[key], updates_drawn):
            tied.seen = value
            _attempt(current, lambda tied=tied, value=value: tied.assign(value))  # type: ignore[misc]
    if current.due:
        current.session.save()  # a reload may end this run as it waits
        time.sleep(max(0.0, current.due[0][0] - time.monotonic()))
        allow_interruption()  # by the editor's late report, whose run then sends the fresh text
        if current.due:
            current.actions.append(current.due.pop()[1])
    while current.actions:
        current.messages.clear()
        _attempt(current, current.actions.popleft())
    current.session.sync()


def end_drawing() -> None:
    """Two hidden widgets, by which each side knows how far the other has got."""
    current = screen()

    def count() -> None:
        current.catch_ups += 1

    with st.container(key="in-step"):
        st.session_state[_UPDATES_DRAWN] = str(current.updates)
        st.text_input("Updates drawn", key=_UPDATES_DRAWN)
        # catch_up.js clicks it for a run, and knows by its new key that the page has been drawn again.
        st.button("Catch up", key=f"catch-up-{current.catch_ups}-{current.name}", on_click=count)


def _attempt(current: Screen, action: Callable[[], object]) -> None:
    try:
        action()
    except SchemaLabError as error:
        current.messages.append(("bad", str(error)))


def allow_interruption() -> None:
    """Streamlit can only abandon a run while it is being called."""
    st.session_state.get("screen")


def tie(key: str, value: Any, assign: Callable[[Any], object]) -> str:
    """The key for a widget that shows `value`, and whose changes go to `assign`."""
    current = screen()
    outdated = current.ties[key].outdated if key in current.ties else ()
    if key not in st.session_state:
        st.session_state[key] = value
    elif (old := st.session_state[key]) != value:
        current.updates += 1
        st.session_state[key], outdated = value, (*outdated[-2:], (current.updates, old))
    current.ties[key] = Tie(value, assign, outdated=outdated)
    return key


def tie_field(key: str, owner: object, name: str) -> str:
    return tie(key, getattr(owner, name), lambda value: setattr(owner, name, value))


def kept(key: str, default: Any) -> str:
    """The key for a widget that belongs to no draft, yet should survive a page switch."""
    values = screen().values
    return tie(key, values.setdefault(key, default), lambda value: values.__setitem__(key, value))


def on_click(action: Callable[..., object], *arguments: Any, **options: Any) -> Callable[[], None]:
    actions = screen().actions
    return lambda: actions.append(lambda: action(*arguments, **options))


def on_send(action: Callable[..., object], *arguments: Any, **options: Any) -> Callable[[], None]:
    """Like `on_click`, but it waits for the last keystroke in an editor, and a double click counts once."""
    due = screen().due
    return lambda: due.append((time.monotonic() + _EDITOR_DELAY, lambda: action(*arguments, **options)))


def memo(name: str, inputs: Any, compute: Callable[[], Value]) -> Value:
    """The last result under `name`, for as long as its inputs stay equal. A refusal is a result too."""
    memos = screen().memos
    if name not in memos or memos[name][0] != inputs:
        try:
            memos[name] = (inputs, compute())
        except SchemaLabError as error:
            memos[name] = (inputs, error)
    result: Value | SchemaLabError = memos[name][1]
    if isinstance(result, SchemaLabError):
        raise result.with_traceback(None)
    return result


def watch(source: Watched, draw: Callable[[], None]) -> None:
    """Draw now, and again and again at the end of the run until `source` ends."""
    draw()
    screen().watching = (source, draw)


def tell(text: str, tone: str = "info") -> None:
    """A message at the top of the page, until the next action or another page."""
    if text:
        screen().messages.append((tone, text))


def local_time(moment: float) -> datetime:
    """A Unix time on the browser's clock."""
    offset = st.context.timezone_offset
    zone = timezone(-timedelta(minutes=offset)) if isinstance(offset, int) and abs(offset) < 1440 else UTC
    return datetime.fromtimestamp(moment, zone)


def go_to(page: str) -> None:
    screen().destination = page
