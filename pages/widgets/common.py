"""Small pieces that several pages use."""

from collections.abc import Callable
from typing import Any, NoReturn

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.server.streamlit_internals import drop_uploads
from pages.server.transfers import Content, issue_ticket, largest_upload
from pages.server.visitors import workspace
from pages.widgets.text import plain
from privacy_core.errors import InputError

ONWARD: dict[str, Any] = {"type": "primary", "icon": ":material/arrow_forward:", "icon_position": "right"}
_MIME = {"csv": "text/csv", "html": "text/html"} | {
    end: f"application/{end}" for end in ("json", "pdf", "zip")
}


def heading(title: str, lead: str = "") -> None:
    """A page's title, and at the foot of the window what the last step did to the visitor's work."""
    st.title(title, anchor=False)
    if lead:
        st.markdown(lead)
    space = workspace()
    if space.notice:
        st.html('<style>[data-testid="stBottomBlockContainer"] { padding-block: 0.5rem; }</style>')
        with st.bottom, row(border=True, key="notice"):
            st.markdown(f":primary[:material/info:] {plain(space.notice.message)}", width="stretch")
            if space.notice.earlier:
                st.button("Undo", icon=":material/undo:", on_click=space.undo)
            st.button("Dismiss", type="tertiary", on_click=setattr, args=(space, "notice", None))


def go_button(label: str, page: str, *, disabled: bool = False) -> None:
    if st.button(label, disabled=disabled, **ONWARD):
        st.switch_page(page)


def link(label: str, page: str, icon: str) -> None:
    if st.button(label, icon=f":material/{icon}:"):
        st.switch_page(page)


def point_to(step: str, reason: str) -> NoReturn:
    """Ends the page with what to do first, and a button to the page of that `step`."""
    inform(reason)
    go_button(f"Go to {step}", f"pages/{step.lower()}.py")
    st.stop()


def inform(message: str, icon: str = "info") -> None:
    st.info(plain(message), icon=f":material/{icon}:")


def warn(message: str) -> None:
    st.warning(plain(message), icon=":material/warning:")


def refuse(message: str) -> None:
    st.error(plain(message), icon=":material/error:")


def row(**more: Any) -> DeltaGenerator:
    """A container whose elements stand side by side."""
    return st.container(horizontal=True, vertical_alignment="center", **more)


def download(label: str, content: Content, file_name: str, **more: Any) -> None:
    """A button that hands this visitor a file. A callable is called at the click, off the page's thread."""
    space = workspace()
    downloads, mime = space.downloads, _MIME[file_name.rpartition(".")[2]]

    def ticket() -> bytes:
        # Another tab may still show this button after the files behind it have gone.
        return issue_ticket(space, content, file_name, mime) if space.downloads is downloads else b""

    options: dict[str, Any] = {"icon": ":material/download:", "on_click": "ignore"} | more
    st.download_button(label, ticket, file_name, mime, **options)


def uploader(
    name: str,
    label: str,
    take: Callable[[list[tuple[str, bytes]]], None],
    *,
    several: bool = False,
    then: str | None = None,
) -> None:
    """Hands names and contents to `take` and empties itself. Shows an InputError, or else goes to `then`."""
    turn = st.session_state.get(f"turn_{name}", 0)
    # Fixed for the tab, because another limit would make it another widget, without the files on their way.
    limit = st.session_state.setdefault("largest upload", largest_upload())
    dropped = st.file_uploader(
        label,
        accept_multiple_files=several,
        key=f"upload_{name}_{turn}",
        max_upload_size=limit,
        label_visibility="collapsed",
    )
    if refusal := st.session_state.pop(f"refusal_{name}", None):
        refuse(refusal)
    if not dropped:
        return
    files, refusal = dropped if isinstance(dropped, list) else [dropped], None
    with st.spinner("Reading…"):
        try:
            take([(file.name, file.getvalue()) for file in files])
        except InputError as error:
            refusal = str(error)
        except MemoryError:
            refusal = "The server ran out of memory while reading. Add fewer or smaller files."
        finally:
            st.session_state.update({f"turn_{name}": turn + 1, f"refusal_{name}": refusal})
            drop_uploads(file.file_id for file in files)
    if then and not refusal:
        st.switch_page(then)
    st.rerun()
