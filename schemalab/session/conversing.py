"""Changing a draft's conversation by hand: another branch, an edited turn, or a fresh start."""

from msgspec.structs import replace

from schemalab import wire
from schemalab.conversation.attachments import Attachment
from schemalab.conversation.turns import Call, Conversation, Result, Text, Turn
from schemalab.errors import SchemaLabError
from schemalab.session import stepper
from schemalab.session.compose import opening_of, prompts_in, read_tool_list
from schemalab.session.drafts import OWN_TEXT, OutputDraft, PageDraft, ToolsDraft, TurnEdit
from schemalab.stepper import rounds


def switch_branch(draft: PageDraft, branch: int) -> None:
    _show(draft, draft.conversation.switch(branch))


def new_conversation(draft: PageDraft) -> None:
    """The prompts, the schema, the tools and their saved results stay."""
    draft.conversation, draft.last_run = Conversation(), ""
    draft.round, draft.messages, draft.message_files, draft.editing = None, {}, {}, None
    if isinstance(draft, ToolsDraft):
        draft.edits = {}


def take_new_tools(draft: ToolsDraft) -> None:
    """Once other tools are in the editor, the calls of the old ones make no sense, nor does forcing one of them."""
    new_conversation(draft)
    if draft.choice and draft.choice.name not in ("", *(tool.name for tool in read_tool_list(draft.text)[0])):
        draft.choice = None


def begin_edit(draft: PageDraft, turn: int, part: int) -> None:
    """Open the editor on a call or a result of a turn, or on its `OWN_TEXT`."""
    edit = _as_it_stands(draft, TurnEdit(draft.conversation.current, turn, part))
    if edit and not (draft.editing and _as_it_stands(draft, draft.editing) == edit):  # else it is open already
        draft.editing = edit


def has_unsaved_edit(draft: PageDraft) -> bool:
    return draft.editing is not None and _as_it_stands(draft, draft.editing) not in (None, draft.editing)


def part_being_edited(draft: PageDraft) -> Turn | Call | Result | None:
    return _part_of(draft, draft.editing) if draft.editing else None


def apply_edit(draft: PageDraft) -> None:
    """The edited turn starts a branch, which ends before the model's next reply. The old branch stays whole.

    Later replies answered, and may be signed together with, what has just been changed.
    """
    edit, old = draft.editing, draft.conversation.turns
    if edit is None or part_being_edited(draft) is None:
        raise SchemaLabError("That turn is no longer in the conversation, so the edit was not made.")
    if not has_unsaved_edit(draft):
        draft.editing = None
        return
    turn = _edited(old[edit.turn], edit)
    draft.editing = None
    rest = old[edit.turn + 1 : _end_of_branch(draft, edit)]
    if turn.calls and not turn.native:  # results must be spelt as their calls now are
        rest = tuple(replace(each, native=None) if each.results else each for each in rest)
    turns = (*old[: edit.turn], turn, *rest)
    round_ = rounds.round_of(turns) if turn.role == "assistant" else None
    with stepper.carrying_unsent(draft, round_):
        _show(draft, draft.conversation.follow(turns), is_edit=True)


def replies_left_behind(draft: PageDraft, edit: TurnEdit) -> int:
    return rounds.round_count(draft.conversation.turns[_end_of_branch(draft, edit) :])


def extras_left_behind(draft: PageDraft, edit: TurnEdit) -> tuple[str, ...]:
    """What only the turn's native form holds, if that form cannot take new words."""
    turn = draft.conversation.turns[edit.turn]
    is_kept = turn.role == "assistant" and wire.reworded(turn).native
    return turn.native.extras if turn.native and not is_kept else ()


def _end_of_branch(draft: PageDraft, edit: TurnEdit) -> int:
    turns = draft.conversation.turns
    later = range(max(edit.turn + 1, len(opening_of(draft, turns))), len(turns))
    return next((index for index in later if turns[index].role == "assistant"), len(turns))


def _as_it_stands(draft: PageDraft, edit: TurnEdit) -> TurnEdit | None:
    """The edit of the same part that changes nothing."""
    match _part_of(draft, edit):
        case Call() as call:
            return replace(edit, text=call.arguments)
        case Result() as result:
            return replace(edit, text=result.content, failed=result.failed, attachments=result.attachments)
        case Turn() as whole:
            return replace(edit, text=whole.text, attachments=whole.attachments)
    return None


def _part_of(draft: PageDraft, edit: TurnEdit) -> Turn | Call | Result | None:
    """None on another branch, or where another tab has replaced the conversation."""
    turns = draft.conversation.turns
    if edit.branch != draft.conversation.current or edit.turn not in range(len(turns)):
        return None
    if edit.part == OWN_TEXT:
        return turns[edit.turn]
    part = dict(enumerate(turns[edit.turn].parts)).get(edit.part)
    return part if isinstance(part, Call | Result) else None


def _edited(turn: Turn, edit: TurnEdit) -> Turn:
    if turn.role in ("system", "user"):
        return turn.reworded(edit.text, edit.attachments)
    parts = list(turn.parts)
    if edit.part == OWN_TEXT:
        kept = [part for part in parts if not isinstance(part, Text | Attachment)]
        parts = [*kept, *edit.attachments, Text(edit.text)]
    elif isinstance(part := parts[edit.part], Call):
        parts[edit.part] = replace(part, arguments=edit.text)
    else:
        parts[edit.part] = replace(part, content=edit.text, failed=edit.failed, attachments=edit.attachments)
    changed = replace(turn, parts=tuple(parts), edited=turn.role == "assistant")
    if changed.edited and not (changed.text.strip() or changed.calls):
        raise SchemaLabError("A reply cannot be empty: most servers refuse that.")
    return wire.reworded(changed) if changed.edited else replace(changed, native=None)


def _show(draft: PageDraft, conversation: Conversation, *, is_edit: bool = False) -> None:
    """The prompt boxes follow the branch. What is typed in them and not yet sent gives way only to an edit of it."""
    old, new = prompts_in(draft, draft.conversation.turns), prompts_in(draft, conversation.turns)
    for name in old:
        if getattr(draft, name) == old[name] or (is_edit and old[name] != new[name]):
            setattr(draft, name, new[name])
    draft.conversation, draft.round = conversation, None
    if isinstance(draft, OutputDraft):
        round_ = stepper.round_in_view(draft)
        draft.last_run = round_.reply.exchange_id if round_ and not round_.reply.edited else ""
