"""All that is known about one wire format. Each format's folder exports one of these."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from schemalab.conversation.endpoint import Endpoint
from schemalab.conversation.reply import StopKind
from schemalab.conversation.task import Task
from schemalab.conversation.turns import Turn
from schemalab.wire.address import Auth, Route
from schemalab.wire.assembly import Assembler
from schemalab.wire.attachments import Attaching
from schemalab.wire.body.fault import Fault
from schemalab.wire.body.layout import Layout
from schemalab.wire.coherence import Coherence
from schemalab.wire.exporting import Exporting
from schemalab.wire.framing import Framing
from schemalab.wire.listing import ModelList
from schemalab.wire.spelling import Writing


@dataclass(frozen=True, kw_only=True)
class Format:
    name: Endpoint
    label: str

    route: Route
    auth: Auth
    model_list: ModelList

    # Requests
    resemblance: Callable[[dict[str, Any]], float]  # how like this format a body is; 0 for not at all
    read: Callable[[dict[str, Any]], Task]
    write: Callable[[Task, Writing], dict[str, Any]]
    # An assistant message with the text and arguments of an edited turn. Without one, the turn is written afresh.
    reword: Callable[[dict[str, Any], Turn], dict[str, Any] | None] | None = None
    attaching: Attaching
    layout: type[Layout]
    faults: Callable[[Layout], Iterator[Fault]]  # of its own spelling, outermost first
    groups: tuple[str, ...] = ()  # objects that hold settings of ours beside others, which an edit must leave
    streams_by_default: bool = False
    earlier_reply_field: str = ""  # names the reply that a request goes on from, where the server keeps the turns
    parallel_switch: Callable[[bool], dict[str, Any]] | None = None  # the fields that allow or forbid parallel calls
    coherence: Coherence

    # What a request may cost, as pointers into its body
    token_limits: tuple[str, ...]  # every spelling, the usual one first
    optional_token_limits: tuple[str, ...] = ()  # those of them that some servers ignore
    choice_counts: tuple[str, ...] = ()
    # None of these picks a dearer service or reaches stored data. List indexes are left out, a field stands for all
    # that it holds, and "/tools/type=function" stands for that one value.
    harmless_fields: frozenset[str]
    implied_fields: Callable[[dict[str, Any]], Iterable[str]] | None = (
        None  # what a body asks for by leaving a field out
    )

    # Replies
    framings: tuple[type[Framing], ...]
    assembler: type[Assembler]
    stop_kinds: Mapping[str, StopKind]  # by the stop reason, in lower case

    exporting: Exporting
