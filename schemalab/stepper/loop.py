"""From one round to the request of the next."""

from schemalab.conversation.attachments import Attachment
from schemalab.conversation.turns import Result, Turn
from schemalab.stepper.results import ResultSource
from schemalab.stepper.rounds import Round
from schemalab.verdict import Verdict

# A server wants a result for every call, even for one that only carried the schema's answer.
ACKNOWLEDGEMENT = "Received."


def why_not_ready(round_: Round, results: ResultSource, message: str, files: tuple[Attachment, ...] = ()) -> str:
    """What the next round still lacks, or ""."""
    if round_.waiting:
        return results.lacks(round_.waiting)
    return "" if message.strip() or files else "The model has answered and waits for you. Add a message to go on."


def turns_after(
    round_: Round, results: ResultSource, message: str, files: tuple[Attachment, ...] = ()
) -> tuple[Turn, ...]:
    """The whole conversation of the next request. This is where a source does its work."""
    answers = tuple(
        Result(call.id, ACKNOWLEDGEMENT) if round_.carries_answer(call) else results.result(call)
        for call in round_.reply.calls
    )
    turns = [*round_.before, round_.reply]
    if answers:
        turns.append(Turn("tool", answers))
    if message.strip() or files:
        turns.append(Turn.say("user", message, files))
    return tuple(turns)


def why_stop(verdict: Verdict, rounds_run: int, round_limit: int) -> str:
    """Why running to the end stops after this verdict, or "" if it goes on."""
    if not verdict.calls:
        return "Ran to the end." if verdict.valid else f"Paused: {verdict.title.lower()}."
    return f"Paused at the round limit of {round_limit}." if rounds_run >= round_limit else ""
