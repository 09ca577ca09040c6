"""Where the tokens went: into whitespace, into reasoning, or out of the context window."""

import re

from schemalab.conversation.task import Task
from schemalab.conversation.turns import Call, Result, Text
from schemalab.doctor.replies.case import Case, Sign
from schemalab.doctor.scan import Hit
from schemalab.text import jsontext

_BLANKS = re.compile(r"(?>\s|\\[nrt]){8,}+")  # inside a JSON string they are escaped
_LINE_BREAKS = re.compile(r"[\r\n]|\\n")
_LOOP_ANYWHERE, _LOOP_AT_THE_END, _LOOP_OF_LINES = 400, 64, 8
_WINDOW_STOPS = ("model_context_window_exceeded", "model_length")
_REASONING_SHARE = 0.6
_FEWEST_TOKENS = 16  # under this, any answer may be cut before it shows
_SMALLEST_WINDOW = 1000  # of those in use, bar round ones
_SHORTEST_PROMPT = 100  # in tokens; a smaller count proves nothing
# Tokenizers hardly ever join two of these, so their number is a floor for a text's tokens.
_PIECES = re.compile(r"[\u3040-\u9fff\uac00-\ud7af]{1,2}|[^\W\d_]{1,20}|\d{1,3}|[^\w\s]{2,}|[^\w\s](?=\s)")


def whitespace_loop(case: Case) -> Sign | None:
    reply = case.reply
    texts = [reply.text, *(call.arguments for call in reply.calls), reply.reasoning if case.is_blank else ""]
    runs = (run for text in texts for run in _BLANKS.finditer(text))
    if longest := max((len(run[0]) for run in runs if _is_loop(run, case)), default=0):
        return Sign("whitespace-loop", Hit("", count=f"{longest:,}"))
    shown, spent = sum(map(len, texts)), case.tokens_spent or 0
    is_open_json = reply.text.lstrip().startswith(("{", "[")) and not case.passed
    if is_open_json and spent > 200 + 2 * shown and not _reasoning_tokens(case) and not reply.others and case.ran_out:
        return Sign("whitespace-loop/trimmed", Hit("", spent=f"{spent:,}", count=f"{shown:,}"))
    return None


def _is_loop(run: re.Match[str], case: Case) -> bool:
    if len(run[0]) >= _LOOP_ANYWHERE:
        return True
    is_stuck = run.end() >= len(run.string) - 1 and (not case.passed or case.reply.hit_token_limit)
    return is_stuck and (len(run[0]) >= _LOOP_AT_THE_END or len(_LINE_BREAKS.findall(run[0])) >= _LOOP_OF_LINES)


def window_filled(case: Case) -> Sign | None:
    reply, spent = case.reply, case.tokens_spent
    if reply.stop in _WINDOW_STOPS:
        return Sign("context-truncated/said", Hit("", stop=reply.stop))
    read = reply.usage and reply.usage.input_tokens
    if not reply.hit_token_limit or reply.others or not read or spent is None:
        return None
    limit = case.token_limit
    is_servers_cap = spent and (spent % 256 == 0 or spent % 500 == 0)  # which shows in an answer of a round size
    if is_servers_cap or (limit and spent >= limit - 2):
        return None
    is_early = limit and 0 < spent < 0.9 * limit and read + spent >= _SMALLEST_WINDOW
    if is_early or _is_window_size(read + spent):
        return Sign("context-truncated/filled", Hit("", read=f"{read:,}", spent=f"{spent:,}"))
    return None


def _is_window_size(tokens: int) -> bool:
    """Servers keep a few tokens for themselves, or count a few twice."""
    step = 512 if tokens < 2048 else 2048
    return tokens > 500 and min(tokens % step, -tokens % step) <= 4


def reasoning_used_limit(case: Case) -> Sign | None:
    if (case.passed and not case.is_blank) or not case.ran_out:
        return None
    reply, thought = case.reply, _reasoning_tokens(case)
    spent = case.tokens_spent or case.token_limit or 0
    if thought and spent and (case.is_blank or thought >= _REASONING_SHARE * spent):
        return Sign("reasoning-used-limit", Hit("", thought=f"{min(thought, spent):,}", spent=f"{spent:,}"))
    said = len(reply.text) + sum(len(call.arguments) for call in reply.calls)
    if reply.reasoning and len(reply.reasoning) >= _REASONING_SHARE * (len(reply.reasoning) + said):
        return Sign("reasoning-used-limit/uncounted", Hit(""))
    # A server may also drop a call that was cut, and then nothing shows either.
    may_be_a_call = case.tools and case.tokens_spent
    is_denied = reply.usage and reply.usage.reasoning_tokens == 0
    if case.is_blank and spent >= _FEWEST_TOKENS and not may_be_a_call and not is_denied:
        return Sign("reasoning-used-limit/hidden", Hit(""))
    return None


def _reasoning_tokens(case: Case) -> int:
    return (case.reply.usage and case.reply.usage.reasoning_tokens) or 0


def prompt_cut(case: Case) -> Sign | None:
    read = case.reply.usage and case.reply.usage.input_tokens
    if not read or read < _SHORTEST_PROMPT or len(case.exchange.request) < 3 * read or case.exchange.simulated:
        return None
    floor = _fewest_tokens(_history(case.sent))
    if is_window := _is_window_size(read):  # otherwise the tools do not count, as servers write them in their own ways
        floor += _fewest_tokens(jsontext.compact([(tool.description, tool.parameters) for tool in case.sent.tools]))
    if read < (floor if is_window else 0.8 * floor - _SHORTEST_PROMPT):
        return Sign("context-truncated", Hit("", read=f"{read:,}", floor=f"{round(floor, -2):,}"))
    return None


def _history(task: Task) -> str:
    """Without reasoning, which servers leave out of the prompt on purpose."""
    parts = [part for turn in task.turns for part in turn.parts]
    texts = [part.text for part in parts if isinstance(part, Text)]
    texts += [part.content for part in parts if isinstance(part, Result)]
    return "\n".join(texts + [part.arguments for part in parts if isinstance(part, Call)])


def _fewest_tokens(text: str) -> int:
    return sum(1 for _ in _PIECES.finditer(text))
