"""The reasoning setting."""

import streamlit as st

from components.shared import state
from schemalab.conversation.effort import LEVELS
from schemalab.session.drafts import ServerDraft

_BUDGET = "budget"
_FIRST_BUDGET = 4096
_CHOICES: dict[str, str] = {
    "default": "The model's default",
    "off": "Off",
    "on": "On",
    **{level: level.replace("xhigh", "extra high").capitalize() for level in LEVELS},
    _BUDGET: "A budget of tokens",
}


def reasoning_setting(server: ServerDraft) -> None:
    chosen = _BUDGET if isinstance(server.reasoning, int) else server.reasoning or "default"
    key = state.tie(
        "reasoning", chosen, lambda new: setattr(server, "reasoning", _FIRST_BUDGET if new == _BUDGET else new)
    )
    st.selectbox("Reasoning", list(_CHOICES), format_func=_CHOICES.__getitem__, key=key)
    if chosen == _BUDGET:
        key = state.tie_field("reasoning-budget", server, "reasoning")
        st.number_input("Reasoning budget", 1, 2**31 - 1, step=1024, key=key)
