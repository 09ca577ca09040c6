"""A reply and its verdict, for people."""

from typing import TYPE_CHECKING

from schemalab.cli.console import say
from schemalab.conversation.reply import Reply

if TYPE_CHECKING:  # `replay` judges nothing, and starts in half the time without them
    from schemalab.history.review import Review
    from schemalab.verdict import Verdict


def print_review(review: "Review", file: str, *, has_shown_text: bool) -> None:
    """Each choice and its verdict. `has_shown_text` says that the first one's text was printed as it came."""
    for number, (reply, verdict) in enumerate(review.choices, 1):
        _print_choice(reply, number, len(review.choices), with_text=number > 1 or not has_shown_text)
        if number == 1 and (cost := review.cost()):
            say(f"cost: {cost}", err=True, dim=True)
        if review.exchange.simulated:
            say(f"This answer is simulated. {review.blindness}".strip(), err=True, dim=True)
        _print_verdict(verdict, file)


def print_reply(reply: Reply) -> None:
    for number, choice in enumerate(reply.choices, 1):
        _print_choice(choice, number, len(reply.choices))


def _print_choice(reply: Reply, number: int, count: int, *, with_text: bool = True) -> None:
    if count > 1:
        say(f"choice {number} of {count}:", err=True, bold=True)
    if reply.reasoning:
        say(f"reasoning: {reply.reasoning}", err=True, dim=True)
    if reply.commentary:
        say(f"commentary: {reply.commentary}", err=True, dim=True)
    if reply.text and with_text:
        say(reply.text)
    if reply.refusal:
        say(f"refusal: {reply.refusal}")
    for call in reply.calls:
        say(f"call {call.id}: {call.name}({call.arguments})")
    tokens = f", tokens: {reply.usage}" if reply.usage else ""
    if reply.stop or tokens:
        say(f"stop: {reply.stop}{tokens}", err=True, dim=True)


def _print_verdict(verdict: "Verdict", file: str) -> None:
    """On standard error, so that standard output is the answer alone."""
    colour = "red" if not verdict.valid else "yellow" if verdict.has_reservation else "green"
    say(f"{verdict.title}. {verdict.detail}".strip(), err=True, fg=colour, bold=True)
    for name, judged in [("", verdict), *((f"{check.call.name}: ", check.verdict) for check in verdict.calls)]:
        if name and judged.detail:
            say(f"  {name}{judged.detail}", err=True)
        for problem in judged.problems if judged.parsed else ():
            place = f"{file}:{problem.line}: " if problem.line else ""
            say(f"  {place}{name}at {problem.pointer or 'the root'}: {problem.message}", err=True)
    for cause in verdict.causes:
        say(f"Cause ({cause.rule}): {cause.message}", err=True)
        if cause.fix != verdict.advice:
            say(f"  {cause.fix}", err=True)
    if verdict.advice:
        say(f"Next: {verdict.advice}", err=True)
