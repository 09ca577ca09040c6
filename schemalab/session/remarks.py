"""Why a request was not sent, or a run paused. A remark is shown only while what it speaks of is unchanged."""

import hashlib
from dataclasses import dataclass

from msgspec import json

from schemalab.session.drafts import PageDraft


@dataclass(frozen=True)
class Remark:
    text: str
    path: str  # of its draft in the workspace
    draft: str  # a digest
    sidebar: str | None  # a digest, where the sidebar may be the cause

    @staticmethod
    def on(text: str, path: str, draft: PageDraft | None, sidebar: str | None = None) -> "Remark":
        return Remark(text, path, digest(draft), sidebar)

    def stands(self, draft: PageDraft | None, sidebar: str) -> bool:
        return self.sidebar in (None, sidebar) and self.draft == digest(draft)


def digest(value: object) -> str:
    return hashlib.sha256(json.encode(value, order="sorted")).hexdigest()
