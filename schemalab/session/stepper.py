"""A draft in its conversation: what is typed for the next round, and where a reply goes."""

from collections.abc import Container, Iterator
from contextlib import contextmanager
from typing import Any

from msgspec.structs import replace

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.turns import Call, Result, Turn
from schemalab.history.review import Review
from schemalab.session.compose import opening_of, opening_turns, prompted, prompts_in
from schemalab.session.drafts import OutputDraft, PageDraft, ToolsDraft
from schemalab.stepper import loop, rounds
from schemalab.stepper.results import TypedResults
from schemalab.stepper.retry import is_retry
from schemalab.stepper.rounds import Round
from schemalab.text import jsontext
from schemalab.verdict import Verdict


def round_count(draft: PageDraft) -> int:
    return rounds.round_count(draft.conversation.turns)


def round_in_view(draft: PageDraft) -> Round | None:
    round_ = rounds.round_of(draft.conversation.turns, draft.round)
    is_an_example = round_ and isinstance(draft, OutputDraft) and not round_.reply.exchange_id
    return None if is_an_example else round_


def round_key(draft: PageDraft, round_: Round) -> str:
    """Names what is typed for a round. Branches share their early rounds, but not what is unsent in them."""
    return f"branch-{draft.conversation.current}/{_reply_key(round_)}"


def call_key(draft: ToolsDraft, round_: Round, call: Call) -> str:
    return f"{round_key(draft, round_)}/{call.id}"


def given_result(draft: ToolsDraft, round_: Round, call: Call) -> Result | None:
    """An unsent edit, else what was sent, else the tool's saved result. An empty result is not the same as none."""
    known = draft.edits.get(call_key(draft, round_, call)) or round_.sent_result(call)
    return known if known or _is_imported(draft, round_) else saved_result(draft, call.name, call.id)


def result_for(draft: ToolsDraft, round_: Round, call: Call) -> Result:
    """What a call's card holds."""
    return given_result(draft, round_, call) or Result(call.id, "")


def edit_result(draft: ToolsDraft, round_: Round, call: Call, **changes: object) -> None:
    draft.edits[call_key(draft, round_, call)] = replace(result_for(draft, round_, call), **changes)


def saved_result(draft: ToolsDraft, tool: str, call_id: str = "") -> Result | None:
    text, files = draft.saved_results.get(tool, ""), draft.saved_files.get(tool, ())
    if tool in draft.saved_failed:
        return Result(call_id, text, draft.saved_failed[tool], files)
    return Result(call_id, text, _reads_as_failure(text), files) if text or files else None


def save_result(draft: ToolsDraft, round_: Round, call: Call) -> None:
    """What the call's card holds becomes its tool's saved result."""
    result = result_for(draft, round_, call)
    draft.saved_results[call.name], draft.saved_failed[call.name] = result.content, result.failed
    attach_to_saved_result(draft, call.name, result.attachments)


def attach_to_saved_result(draft: ToolsDraft, tool: str, files: tuple[Attachment, ...]) -> None:
    if files:
        draft.saved_files[tool] = files
    else:
        draft.saved_files.pop(tool, None)


def type_saved_result(draft: ToolsDraft, tool: str, text: str) -> None:
    """Erasing the text leaves the tool without a saved result, unless that has files."""
    draft.saved_results[tool] = text
    if not text:
        draft.saved_failed.pop(tool, None)


def mark_saved_result(draft: ToolsDraft, tool: str, failed: bool) -> None:
    draft.saved_failed[tool] = failed


def message_for(draft: PageDraft, round_: Round) -> str:
    return draft.messages.get(round_key(draft, round_), round_.sent_message)


def files_for(draft: PageDraft, round_: Round) -> tuple[Attachment, ...]:
    return draft.message_files.get(round_key(draft, round_), round_.sent_files)


def has_new_prompt(draft: PageDraft) -> bool:
    """The rounds so far answered another question. A system prompt, unlike it, may change along the way."""
    asked = prompts_in(draft, draft.conversation.turns)
    return any(getattr(draft, name) != value for name, value in asked.items() if name != "system")


def round_to_follow(draft: PageDraft) -> Round | None:
    """The round that Send goes on from. None where it sends the first request."""
    round_ = round_in_view(draft)
    if round_ is None or has_new_prompt(draft):
        return None
    has_follow_up = message_for(draft, round_).strip() or files_for(draft, round_) or round_.after
    return round_ if has_follow_up or isinstance(draft, ToolsDraft) else None


def next_turns(draft: PageDraft) -> tuple[Turn, ...]:
    """The turns of the request that Send sends."""
    round_ = round_to_follow(draft)
    if round_ is None:
        return opening_turns(draft)
    if _is_as_sent(draft, round_):
        return prompted(draft, (*round_.before, round_.reply, *round_.after))
    said = message_for(draft, round_), files_for(draft, round_)
    return prompted(draft, loop.turns_after(round_, _cards(draft, round_), *said))


def why_not_ready(draft: PageDraft) -> str:
    """What the next round still lacks, or ""."""
    round_ = round_to_follow(draft)
    if round_ is None or _is_as_sent(draft, round_):
        return ""
    return loop.why_not_ready(round_, _cards(draft, round_), message_for(draft, round_), files_for(draft, round_))


def why_pause(draft: ToolsDraft, verdict: Verdict, rounds_run: int, served: Container[str]) -> str:
    """Why running to the end stops after this verdict, or "". The `served` tools need no saved result."""
    for check in verdict.calls:
        if not check.verdict.valid:
            return f"Paused: the call of {check.call.name} is invalid."
        if check.call.name not in served and not saved_result(draft, check.call.name):
            return f"Paused: {check.call.name} has no saved result."
    return loop.why_stop(verdict, rounds_run, draft.round_limit)


def take_reply(draft: PageDraft, review: Review, origin: str) -> None:
    """Add its round, if it gave one. Where that differs from what followed before, the old branch is kept.

    Only a lone answer on Structured output gives way to the next, as it stays in History and nothing was built on it.
    """
    sent = review.composed.task.turns
    if sent == opening_of(draft, sent) and _is_a_lone_answer(draft):
        draft.conversation = draft.conversation.rewound(sent)
    if not review.gave_a_turn:
        return
    if answered := rounds.round_of(sent):
        _forget_sent(draft, answered)
    old = round_key(draft, answered) if answered and is_retry(sent[-1]) else ""
    draft.conversation = draft.conversation.follow((*sent, review.turn(origin)))
    draft.round = None
    if old and (latest := round_in_view(draft)):  # a follow-up that was typed before a retry stays in its box
        for unsent in _unsent_messages(draft):
            if old in unsent:
                unsent[round_key(draft, latest)] = unsent.pop(old)


def drop_lone_answer(draft: PageDraft) -> None:
    if _is_a_lone_answer(draft):
        draft.conversation = draft.conversation.rewound(opening_of(draft, draft.conversation.turns))


@contextmanager
def carrying_unsent(draft: PageDraft, round_: Round | None) -> Iterator[None]:
    """What is typed for this round is also there on the branch that the block moves to."""
    old = round_ and round_key(draft, round_)
    yield
    if not (round_ and old):
        return
    held = _unsent_messages(draft)
    for unsent in [*held, draft.edits] if isinstance(draft, ToolsDraft) else held:
        for key in [key for key in unsent if f"{key}/".startswith(f"{old}/")]:
            unsent[round_key(draft, round_) + key.removeprefix(old)] = unsent[key]


def _unsent_messages(draft: PageDraft) -> list[dict[str, Any]]:
    return [draft.messages, draft.message_files]


def _is_a_lone_answer(draft: PageDraft) -> bool:
    if not isinstance(draft, OutputDraft) or (draft.editing and draft.editing.branch == draft.conversation.current):
        return False
    turns, round_ = draft.conversation.turns, round_in_view(draft)
    if round_ is None:
        return True
    is_built_on = round_.reply.edited or message_for(draft, round_).strip() or files_for(draft, round_)
    return len(turns) == len(opening_of(draft, turns)) + 1 and not is_built_on


def _cards(draft: PageDraft, round_: Round) -> TypedResults:
    if not isinstance(draft, ToolsDraft):
        return TypedResults({})
    return TypedResults({call: result for call in round_.waiting if (result := given_result(draft, round_, call))})


def _forget_sent(draft: PageDraft, answered: Round) -> None:
    """What went out is in the conversation now, and no longer an edit of the branch that it was typed on."""
    if isinstance(draft, ToolsDraft):
        for call in answered.reply.calls:
            if draft.edits.get(key := call_key(draft, answered, call)) == answered.sent_result(call):
                draft.edits.pop(key, None)
    if draft.messages.get(key := round_key(draft, answered), "").strip() == answered.sent_message.strip():
        draft.messages.pop(key, None)
    if draft.message_files.get(key) == answered.sent_files:
        del draft.message_files[key]


def _is_as_sent(draft: PageDraft, round_: Round) -> bool:
    """Then the turns go out as they are, even where an imported request left a call unanswered."""
    if not round_.after and not _is_imported(draft, round_):
        return False
    if (message_for(draft, round_), files_for(draft, round_)) != (round_.sent_message, round_.sent_files):
        return False
    typed = _cards(draft, round_).typed
    return all(typed.get(call) == round_.sent_result(call) for call in round_.waiting)


def _is_imported(draft: PageDraft, round_: Round) -> bool:
    return bool(draft.imported) and not round_.reply.exchange_id


def _reply_key(round_: Round) -> str:
    return round_.reply.exchange_id or f"round-{round_.number}"


def _reads_as_failure(text: str) -> bool:
    value = jsontext.parse_partial(text)
    return isinstance(value, dict) and list(value)[:1] == ["error"] and bool(value["error"])
