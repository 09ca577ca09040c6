"""What both pages need to go on from an answer: its branches, a retry, and a follow-up."""

from functools import partial

import streamlit as st
from markupsafe import Markup

from components.shared import attaching, inspector, result, state
from components.shared.staleness import stale_label
from components.shared.views.answer import reasoning_view
from components.shared.views.basics import NOTHING, box, clip, heading, notice, paragraph, quiet, show
from schemalab.session import actions, freshness, retrying, stepper
from schemalab.session.compose import prompts_in
from schemalab.session.drafts import ToolsDraft
from schemalab.session.runs import Run
from schemalab.session.sending import Draft
from schemalab.session.session import Session
from schemalab.stepper import retry, rounds
from schemalab.stepper.rounds import Round
from schemalab.text.plural import count

_MOST_FAULTS_SHOWN = 5


def review_of(session: Session, round_: Round) -> Run | None:
    """An edited reply has none: the verdict was on what the model wrote."""
    return None if round_.reply.edited else session.review(round_.reply.exchange_id)


def failed_attempt(session: Session, scope: str, draft: Draft) -> None:
    """A request that gave no turn leaves the conversation as it was."""
    review = session.review(draft.last_run)
    if review and not review.gave_a_turn:
        stale_label(freshness.answer_staleness(session, review, draft))
        result.result(session, f"{scope}-attempt", review)
        inspector.inspector(f"{scope}-attempt", review, "Inspect the failed request")


def navigation(session: Session, scope: str, draft: Draft, *, with_rounds: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if len(draft.conversation.branches) > 1:
            _branch_picker(session, scope, draft)
        if with_rounds and stepper.round_count(draft) > 1:
            _round_picker(scope, draft)
        clear = state.on_click(actions.new_conversation, session, draft)
        hint = "Clear every round and branch. All that is on the left stays."
        st.button(
            "New conversation", key=f"new-{scope}", on_click=clear, help=hint, type="tertiary", icon=":material/add:"
        )


def _round_picker(scope: str, draft: Draft) -> None:
    last = stepper.round_count(draft)
    key = state.tie(f"round-{scope}-{last}", min(draft.round or last, last), partial(setattr, draft, "round"))
    if last <= 10:
        st.segmented_control("Round", range(1, last + 1), required=True, key=key)
    else:
        st.number_input(f"Round, of {last}", 1, last, key=key, width=150)


def _branch_picker(session: Session, scope: str, draft: Draft) -> None:
    branches = draft.conversation.branches
    names = [f"Branch {n} ({count(rounds.round_count(turns), 'round')})" for n, turns in enumerate(branches, 1)]
    prompts = [str(prompts_in(draft, turns)["prompt"]) for turns in branches]
    if len(set(prompts)) > 1:
        names = [f"{name}: {clip(state.hide_keys(prompt), 60)}" for name, prompt in zip(names, prompts, strict=True)]
    key = state.tie(
        f"branch-{scope}-{hash(tuple(names))}",
        draft.conversation.current,
        lambda branch: actions.switch_branch(session, draft, branch),
    )
    st.selectbox(
        "Branch", range(len(names)), format_func=names.__getitem__, key=key, width=300 if len(set(prompts)) > 1 else 190
    )


def reply(session: Session, scope: str, draft: Draft, round_: Round, *, with_calls: bool) -> None:
    """The round's reply with its verdict, and the retry that led to it or may follow."""
    review = review_of(session, round_)
    if review is None:
        why = "You edited this reply." if round_.reply.edited else "Its exchange is not in this history."
        calls = (call.arguments for call in round_.reply.calls if with_calls)
        said = (box(paragraph(text)) for text in (round_.reply.text, *calls) if text)
        show(heading(f"Round {round_.number}"), quiet(why), reasoning_view(round_.reply.reasoning), *said)
        return
    stale_label(freshness.answer_staleness(session, review, draft))
    if retry.retry_count(round_):
        show(_outcome(session, round_, review))
    result.result(session, scope, review, with_calls=with_calls)
    if review.verdict.choices:
        show(heading("The conversation goes on from choice 1"))
    if not stepper.has_new_prompt(draft) and freshness.has_same_schema(review, draft):
        _retry(session, scope, draft, round_, review)


def _outcome(session: Session, round_: Round, review: Run) -> Markup:
    def view() -> Markup:
        earlier = rounds.round_of(round_.before)
        worked = retrying.has_worked(round_, review)
        said = retrying.outcome(round_, review_of(session, earlier) if earlier else None, review)
        caveat = "The sandbox mends whatever it can when told to. A real model may not."
        return notice(said, "good" if worked else "warn") + quiet(caveat * review.exchange.simulated)

    return state.memo("retry outcome", review.exchange.id, view)


def _retry(session: Session, scope: str, draft: Draft, round_: Round, review: Run) -> None:
    message = state.memo(f"retry {scope}", review.exchange.id, lambda: retrying.message_for(review))
    faults = retrying.call_faults(review).values() if isinstance(draft, ToolsDraft) else ()
    if message:
        carrier = "the failed result of its call" if round_.reply.calls else "your next message"
        about = f"One more request sends the answer back, with this as {carrier}:"
    elif faults:
        about = "One more request gives each invalid call its fault as a failed result, in place of its card's:"
        message = "\n\n".join(list(dict.fromkeys(faults))[:_MOST_FAULTS_SHOWN])
    else:
        return
    with st.container(border=True, gap="xsmall"):
        send = state.on_send(session.send, scope, draft, retry=True)
        st.button("Retry with the errors", key=f"retry-{scope}", on_click=send, icon=":material/replay:")
        show(quiet(about), box(paragraph(message)))


def follow_up(scope: str, draft: Draft, round_: Round, title: str) -> None:
    round_key, message = stepper.round_key(draft, round_), stepper.message_for(draft, round_)
    key = state.tie(f"message-{scope}-{round_key}", message, lambda text: draft.messages.__setitem__(round_key, text))
    st.text_area(title, key=key, height=68)
    attach = partial(draft.message_files.__setitem__, round_key)
    attaching.picker(f"message-{scope}", stepper.files_for(draft, round_), attach)
    if round_.number < stepper.round_count(draft):
        unsent = unsent_notice(round_.sent_message) if message != round_.sent_message else NOTHING
        show(unsent, quiet("Sending from here starts a new branch. The later rounds are kept on this one."))


def unsent_notice(sent: str) -> Markup:
    return notice(f"Edited, and not sent yet. On this branch the model got: {clip(sent, 200) or 'nothing'}", "warn")
