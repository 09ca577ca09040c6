"""Downloads of what may have files folded in it."""

import streamlit as st

from components.shared import state
from components.shared.views.basics import notice, show
from schemalab.text import folding


def download_whole(title: str, data: bytes, file_name: str, key: str) -> None:
    """The files are put back on the click, not on each rerun."""
    files = state.session().store.files
    if missing := files.missing_from(data):
        show(notice(str(missing), "bad"))
    else:
        st.download_button(title, lambda: folding.unfold_bytes(data, files.get), file_name, key=key, on_click="ignore")
