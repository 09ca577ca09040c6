"""The Tools draft in the tool loop: what is typed on its cards, and where a reply goes."""

from msgspec.structs import replace

from schemalab.conversation.turns import Call, Result, Turn
from schemalab.history.review import Review
from schemalab.session.compose import prompts_of, with_prompts
from schemalab.session.drafts import ToolsDraft
from schemalab.stepper import loop, rounds
from schemalab.stepper.results import TypedResults
from schemalab.stepper.rounds import Round
from schemalab.text import jsontext
from schemalab.verdict import Verdict


def round_count(draft: ToolsDraft) -> int:
    return rounds.round_count(draft.conversation.turns)


def round_in_view(draft: ToolsDraft) -> Round | None:
    return rounds.round_of(draft.conversation.turns, draft.round)


def round_key(draft: ToolsDraft, round_: Round) -> str:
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
    text = draft.saved_results.get(tool, "")
    if tool in draft.saved_failed:
        return Result(call_id, text, draft.saved_failed[tool])
    return Result(call_id, text, _reads_as_failure(text)) if text else None


def save_result(draft: ToolsDraft, round_: Round, call: Call) -> None:
    """What the call's card holds becomes its tool's saved result."""
    result = result_for(draft, round_, call)
    draft.saved_results[call.name], draft.saved_failed[call.name] = result.content, result.failed


def type_saved_result(draft: ToolsDraft, tool: str, text: str) -> None:
    """Erasing the text leaves the tool without a saved result."""
    draft.saved_results[tool] = text
    if not text:
        draft.saved_failed.pop(tool, None)


def mark_saved_result(draft: ToolsDraft, tool: str, failed: bool) -> None:
    draft.saved_failed[tool] = failed


def message_for(draft: ToolsDraft, round_: Round) -> str:
    return draft.messages.get(round_key(draft, round_), round_.sent_message)


def opening_turns(draft: ToolsDraft) -> tuple[Turn, ...]:
    """The turns of round 1's request."""
    return with_prompts(
        rounds.opening(draft.conversation.turns), draft.system, draft.prompt, draft.attachments, last=False
    )


def next_turns(draft: ToolsDraft) -> tuple[Turn, ...]:
    """The turns of the request that follows the round in view."""
    round_ = round_in_view(draft)
    if round_ is None:
        return opening_turns(draft)
    if _is_as_sent(draft, round_):
        turns = (*round_.before, round_.reply, *round_.after)
    else:
        turns = loop.turns_after(round_, _cards(draft, round_), message_for(draft, round_))
    return with_prompts(turns, draft.system, draft.prompt, draft.attachments, last=False)


def why_not_ready(draft: ToolsDraft) -> str:
    """What the next round still lacks, or ""."""
    round_ = round_in_view(draft)
    if round_ is None or _is_as_sent(draft, round_):
        return ""
    return loop.why_not_ready(round_, _cards(draft, round_), message_for(draft, round_))


def why_pause(draft: ToolsDraft, verdict: Verdict, rounds_run: int) -> str:
    """Why running to the end stops after this verdict, or "" if it may go on with saved results."""
    for check in verdict.calls:
        if not check.verdict.valid:
            return f"Paused: the call of {check.call.name} is invalid."
        if not saved_result(draft, check.call.name):
            return f"Paused: {check.call.name} has no saved result."
    return loop.why_stop(verdict, rounds_run, draft.round_limit)


def take_reply(draft: ToolsDraft, review: Review, origin: str) -> None:
    """Add its round, if it gave one. Where that differs from what followed before, the old branch is kept."""
    if not review.gave_a_turn:
        return
    sent = review.composed.task.turns
    if answered := rounds.round_of(sent):
        _forget_sent(draft, answered)
    draft.conversation = draft.conversation.follow((*sent, review.turn(origin)))
    draft.round = None


def switch_branch(draft: ToolsDraft, branch: int) -> None:
    """The prompts follow the branch, unless they hold something typed and not yet sent."""
    old_system, old_prompt = prompts_of(draft.conversation.turns, last=False)
    draft.conversation, draft.round = draft.conversation.switch(branch), None
    system, prompt = prompts_of(draft.conversation.turns, last=False)
    if draft.system == old_system:
        draft.system = system
    if draft.prompt == old_prompt:
        draft.prompt = prompt


def _cards(draft: ToolsDraft, round_: Round) -> TypedResults:
    return TypedResults({call: result for call in round_.waiting if (result := given_result(draft, round_, call))})


def _forget_sent(draft: ToolsDraft, answered: Round) -> None:
    """What went out is in the conversation now, and no longer an edit of the branch that it was typed on."""
    for call in answered.reply.calls:
        if draft.edits.get(key := call_key(draft, answered, call)) == answered.sent_result(call):
            draft.edits.pop(key, None)
    if draft.messages.get(key := round_key(draft, answered), "").strip() == answered.sent_message.strip():
        draft.messages.pop(key, None)


def _is_as_sent(draft: ToolsDraft, round_: Round) -> bool:
    """Then the turns go out as they are, even where an imported request left a call unanswered."""
    if not round_.after and not _is_imported(draft, round_):
        return False
    return message_for(draft, round_) == round_.sent_message and all(
        given_result(draft, round_, call) == round_.sent_result(call) for call in round_.waiting
    )


def _is_imported(draft: ToolsDraft, round_: Round) -> bool:
    return bool(draft.imported) and not round_.reply.exchange_id


def _reply_key(round_: Round) -> str:
    return round_.reply.exchange_id or f"round-{round_.number}"


def _reads_as_failure(text: str) -> bool:
    value = jsontext.parse_partial(text)
    return isinstance(value, dict) and list(value)[:1] == ["error"] and bool(value["error"])
