"""The images and PDFs of one turn: attach by upload or URL, see them, remove one."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from components.shared import state
from components.shared.views.basics import label, notice, quiet, show
from components.shared.views.thumbnails import thumbnails
from schemalab import limits
from schemalab.conversation.attachments import PDF, SOME_IMAGE, Attachment
from schemalab.session.attaching import Attached

_KINDS = {"By its ending": "", "Image": SOME_IMAGE, "PDF": PDF}


def picker(key: str, attachments: tuple[Attachment, ...], assign: Callable[[tuple[Attachment, ...]], object]) -> None:
    """`assign` puts the turn's new attachments into its draft. Each change can be undone."""
    attached = Attached(state.session(), attachments, assign)
    closings = state.screen().values.setdefault(f"closed {key}", 0)  # a new key closes the popover
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", key=f"attachments-{key}"):
        panel = st.popover(
            "Attach", icon=":material/attach_file:", type="tertiary", key=f"attach-{key}-{closings}", on_change="rerun"
        )
        for index, attachment in enumerate(attachments):
            with st.container(horizontal=True, vertical_alignment="center", gap=None, width="content"):
                show(thumbnails([attachment]))
                st.button(
                    f"Remove {label(attachment.title)}",
                    icon=":material/close:",
                    type="tertiary",
                    key=f"detach-{key}-{index}-{hash(attachment)}",
                    on_click=state.on_click(attached.remove, index),
                )
    if panel.open:
        with panel:
            _sources(key, attached)
    else:
        state.screen().values.pop(f"not attached {key}", None)


def _sources(key: str, attached: Attached) -> None:
    screen = state.screen()
    number = screen.values.setdefault(f"attached {key}", 0)  # a new key empties a widget
    files_key, url_key, kind_key = f"attach-files-{key}-{number}", f"attach-url-{key}-{number}", f"attach-kind-{key}"

    def add(makers: list[Callable[[], Attachment]]) -> None:
        screen.values[f"not attached {key}"] = refusals = attached.add(makers)
        screen.values[f"closed {key}"] += not refusals

    def take_files() -> None:
        if files := st.session_state.get(files_key):
            screen.values[f"attached {key}"] += 1
            makers = [partial(Attachment.of_bytes, file.getvalue(), file.name) for file in files]
            state.on_click(add, makers)()

    def take_url() -> None:
        url, kind = st.session_state.get(url_key, ""), _KINDS[st.session_state.get(kind_key) or "By its ending"]
        state.on_click(add, [partial(Attachment.of_url, url, kind)])()

    if refusals := screen.values.get(f"not attached {key}"):
        show(*(notice(refusal, "bad") for refusal in refusals))
    megabytes = limits.ATTACHMENT_BYTES // 1_000_000
    st.file_uploader(
        "Images or PDFs", key=files_key, accept_multiple_files=True, on_change=take_files, max_upload_size=megabytes
    )
    with st.form(f"attach-form-{key}", border=False):
        st.text_input("Or a URL", key=url_key, placeholder="https://…")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.segmented_control(
                "Kind", list(_KINDS), default="By its ending", key=kind_key, label_visibility="collapsed", size="small"
            )
            st.form_submit_button("Attach the URL", on_click=take_url)
    show(quiet("The provider fetches a URL. Schema Lab never does."))
