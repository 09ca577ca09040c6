"""A reply and its verdict, for people."""

from schemalab.cli.console import say
from schemalab.conversation.reply import Reply
from schemalab.verdict import Verdict


def print_reply(reply: Reply, *, with_text: bool = True) -> None:
    if reply.reasoning:
        say(f"reasoning: {reply.reasoning}", err=True, dim=True)
    if reply.text and with_text:
        say(reply.text)
    if reply.refusal:
        say(f"refusal: {reply.refusal}")
    for call in reply.calls:
        say(f"call {call.id}: {call.name}({call.arguments})")
    usage = reply.usage
    tokens = f", tokens: {usage.input_tokens} in, {usage.output_tokens} out" if usage else ""
    if reply.stop or tokens:
        say(f"stop: {reply.stop}{tokens}", err=True, dim=True)


def print_verdict(verdict: Verdict, file: str) -> None:
    """On standard error, so that standard output is the answer alone."""
    say(f"{verdict.title}. {verdict.detail}".strip(), err=True, fg="green" if verdict.valid else "red", bold=True)
    for name, judged in [("", verdict), *((f"{check.call.name}: ", check.verdict) for check in verdict.calls)]:
        if name and judged.detail:
            say(f"  {name}{judged.detail}", err=True)
        for problem in judged.problems if judged.parsed else ():
            place = f"{file}:{problem.line}: " if problem.line else ""
            say(f"  {place}{name}at {problem.pointer or 'the root'}: {problem.message}", err=True)
    if verdict.advice:
        say(f"Next: {verdict.advice}", err=True)
