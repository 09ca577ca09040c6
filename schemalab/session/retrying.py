"""Whether an answer can be sent back for another try, in what words, and how that turned out."""

from schemalab import wire
from schemalab.history.review import Review
from schemalab.session import diagnosis
from schemalab.session.runs import Run
from schemalab.stepper import retry
from schemalab.stepper.rounds import Round, round_of
from schemalab.verdict import Verdict


def deciding_verdict(review: Review) -> Verdict:
    """The first choice's, from which a conversation goes on. After a fix, the original schema has the last word."""
    verdict = review.verdict.by_choice[0]
    if verdict.kind == "valid" and isinstance(review, Run):
        originals = (judged for tool, judged in diagnosis.against_originals(review, verdict) if not tool)
        return next((judged for judged in originals if judged.kind == "invalid"), verdict)
    return verdict


def message_for(review: Review) -> str:
    """The words of a retry, or "" where JSON was not asked for, did not come at all, or has no fault."""
    task, reply, verdict = review.composed.task, review.reply, deciding_verdict(review)
    has_answer = review.gave_a_turn and (reply.text.strip() or reply.calls) and not verdict.calls
    is_about_a_tool = task.tools and verdict.kind in ("no_call", "call_as_text")
    if verdict.valid or task.output.mode == "text" or not has_answer or is_about_a_tool:
        return ""
    went_as_tool = reply.calls or (not task.tools and wire.read_request(review.request).tools)
    return retry.retry_message(verdict, task.output.name if went_as_tool else "")


def call_faults(review: Review) -> dict[str, str]:
    """By the id of each invalid call, the failed result that a retry gives it."""
    checks = review.verdict.by_choice[0].calls
    return {check.call.id: words for check in checks if (words := retry.call_retry_message(check.verdict))}


def has_worked(round_: Round, review: Review) -> bool:
    """Of the retry that led to this round. Invalid calls are mended by valid ones, not by giving them up."""
    earlier = round_of(round_.before)
    return deciding_verdict(review).kind == ("calls" if earlier and earlier.waiting else "valid")


def outcome(round_: Round, before: Review | None, after: Review) -> str:
    """Of the retry that led to this round. `before` is the answer that was sent back, if it is still in History."""
    count = retry.retry_count(round_)
    name, now = "The retry" if count == 1 else f"Retry {count}", deciding_verdict(after)
    then = deciding_verdict(before).title if before else now.title
    change = f"{then} → {now.title}" if then != now.title else f"still {then}" if before else then
    return f"{name} {'worked' if has_worked(round_, after) else 'did not work'}: {change}."
