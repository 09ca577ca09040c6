"""Where the comparison on screen is kept. What its note means is known to `compare/saving.py`."""

import hashlib
from typing import Any

import msgspec

from schemalab.session.drafts import CompareDraft

LATEST = "comparison"


class _Runs(msgspec.Struct):
    runs: list[tuple[Any, str]]


def name_for(draft: CompareDraft) -> str:
    """One that came with a workspace has a note of its own, so that it does not replace the user's latest."""
    return f"{LATEST} {draft.opened}" if draft.opened else LATEST


def digest_of(note: bytes) -> str:
    return hashlib.sha256(note).hexdigest()[:16]


def run_ids(note: bytes) -> list[str]:
    """Raises msgspec.DecodeError."""
    return [run_id for _slot, run_id in msgspec.json.decode(note, type=_Runs).runs]
