"""Stepping through tool-call rounds: what the next request holds, and where its reply goes."""

from dataclasses import dataclass

from schemalab.conversation.turns import Call, Result, Turn
from schemalab.session.compose import prompts_of, with_prompts
from schemalab.session.drafts import ToolsDraft
from schemalab.text import jsontext
from schemalab.verdict import Verdict


@dataclass(frozen=True)
class Round:
    """One reply of the model, with what came before it and what was said in answer."""

    number: int
    before: tuple[Turn, ...]
    reply: Turn
    after: tuple[Turn, ...]

    @property
    def key(self) -> str:
        return self.reply.exchange_id or f"round-{self.number}"

    def call_key(self, call: Call) -> str:
        return f"{self.key}/{call.id}"

    def sent_result(self, call: Call) -> Result | None:
        return next((result for turn in self.after for result in turn.results if result.call_id == call.id), None)

    @property
    def sent_message(self) -> str:
        return "\n\n".join(turn.text for turn in self.after if turn.text)


def round_count(draft: ToolsDraft) -> int:
    return sum(turn.role == "assistant" for turn in draft.conversation.turns)


def round_in_view(draft: ToolsDraft) -> Round | None:
    turns = draft.conversation.turns
    starts = [index for index, turn in enumerate(turns) if turn.role == "assistant"]
    if not starts:
        return None
    number = min(draft.round or len(starts), len(starts))
    start, end = starts[number - 1], starts[number] if number < len(starts) else len(turns)
    return Round(number, turns[:start], turns[start], turns[start + 1 : end])


def result_for(draft: ToolsDraft, round_: Round, call: Call) -> Result:
    """What a call's card holds: an unsent edit, else what was sent, else the tool's saved result."""
    known = draft.edits.get(round_.call_key(call)) or round_.sent_result(call)
    if known or _is_imported(draft, round_):
        return known or Result(call.id, "")
    saved = draft.saved_results.get(call.name, "")
    return Result(call.id, saved, failed=_reads_as_failure(saved))


def message_for(draft: ToolsDraft, round_: Round) -> str:
    return draft.messages.get(round_.key, round_.sent_message)


def opening_turns(draft: ToolsDraft) -> tuple[Turn, ...]:
    """The turns of round 1's request."""
    turns = draft.conversation.turns
    first_reply = next((index for index, turn in enumerate(turns) if turn.role == "assistant"), len(turns))
    return with_prompts(turns[:first_reply], draft.system, draft.prompt, last=False)


def next_turns(draft: ToolsDraft) -> tuple[Turn, ...]:
    """The turns of the request that follows the round in view."""
    round_ = round_in_view(draft)
    if round_ is None:
        return opening_turns(draft)
    turns = (*round_.before, round_.reply, *_answering_turns(draft, round_))
    return with_prompts(turns, draft.system, draft.prompt, last=False)


def why_not_ready(draft: ToolsDraft) -> str:
    """What the next round still lacks, or ""."""
    round_ = round_in_view(draft)
    if round_ is None or _is_as_sent(draft, round_):
        return ""
    calls = round_.reply.calls
    blank = [call.name for call in calls if not (result_for(draft, round_, call).content or round_.sent_result(call))]
    if blank:
        return f"Each call needs a result before the next round. Still empty: {', '.join(blank)}."
    if not calls and not message_for(draft, round_).strip():
        return "The model has answered and waits for you. Add a message to go on."
    return ""


def why_pause(draft: ToolsDraft, verdict: Verdict, rounds_run: int) -> str:
    """Why running to the end stops after this verdict, or "" if it may go on with saved results."""
    if not verdict.calls:
        return "Ran to the end." if verdict.valid else f"Paused: {verdict.title.lower()}."
    for check in verdict.calls:
        if not check.verdict.valid:
            return f"Paused: the call of {check.call.name} is invalid."
        if not draft.saved_results.get(check.call.name):
            return f"Paused: {check.call.name} has no saved result."
    return f"Paused at the round limit of {draft.round_limit}." if rounds_run >= draft.round_limit else ""


def take_reply(draft: ToolsDraft, sent: tuple[Turn, ...], reply: Turn) -> None:
    """Add a round. If it differs from what followed before, it starts a branch and the old one is kept."""
    draft.conversation = draft.conversation.follow((*sent, reply))
    draft.round = None
    # The edits are in the conversation now; left here, they would show on the old branch too.
    count = round_count(draft)
    if answered := next((turn for turn in reversed(sent) if turn.role == "assistant"), None):
        key = Round(count - 1, (), answered, ()).key
        draft.edits = {name: result for name, result in draft.edits.items() if not name.startswith(f"{key}/")}
        draft.messages.pop(key, None)


def switch_branch(draft: ToolsDraft, branch: int) -> None:
    draft.conversation = draft.conversation.switch(branch)
    draft.system, draft.prompt = prompts_of(draft.conversation.turns, last=False)
    draft.round = None


def _answering_turns(draft: ToolsDraft, round_: Round) -> tuple[Turn, ...]:
    if _is_as_sent(draft, round_):
        return round_.after
    results = tuple(result_for(draft, round_, call) for call in round_.reply.calls)
    message = message_for(draft, round_)
    return (*([Turn("tool", results)] if results else []), *([Turn.say("user", message)] if message.strip() else []))


def _is_as_sent(draft: ToolsDraft, round_: Round) -> bool:
    """Then the turns go out as they are, even where an imported request left a call unanswered."""
    if not round_.after and not _is_imported(draft, round_):
        return False
    return message_for(draft, round_) == round_.sent_message and all(
        result_for(draft, round_, call) == (round_.sent_result(call) or Result(call.id, ""))
        for call in round_.reply.calls
    )


def _is_imported(draft: ToolsDraft, round_: Round) -> bool:
    return bool(draft.imported) and not round_.reply.exchange_id


def _reads_as_failure(text: str) -> bool:
    value = jsontext.parse_partial(text)
    return isinstance(value, dict) and list(value)[:1] == ["error"]
