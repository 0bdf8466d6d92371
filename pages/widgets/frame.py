"""What surrounds every page: the logo, the sidebar and the last-resort error message."""

import streamlit as st

from pages.server.visitors import IDLE_MINUTES, forget_visitor, workspace
from pages.widgets.progress import FORGOTTEN, leave_when_forgotten

# Drawn here because Streamlit fetches a named icon for the browser tab from an outside host.
_MARK = (
    '<rect width="32" height="32" rx="8" fill="#17838f"/>'
    '<g fill="none" stroke="#fff" stroke-width="2.2" stroke-linecap="round">'
    '<circle cx="14.5" cy="14.5" r="8"/><path d="m20.5 20.5 5 5"/></g>'
    '<g fill="#fff"><circle cx="14.5" cy="12.3" r="2.2"/><path d="M10.7 19a3.8 3.8 0 0 1 7.6 0z"/></g>'
)
ICON = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 32 32">{_MARK}</svg>'
LOGO = (
    f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 170 32" width="170" height="32">{_MARK}'
    '<text x="41" y="22.5" font-family="Helvetica, Arial, sans-serif" font-size="18" font-weight="700" '
    'fill="#1b8f9c">Cohort Audit</text></svg>'
)

# What the theme cannot set: captions and tabs easy to read, a long file name that wraps before its buttons do,
# and lines short enough on a projector. A table's built-in CSV export is hidden because it
# lets names that look like formulas through.
_STYLE = """<style>
[data-testid="stCaptionContainer"] { opacity: 0.76; }
[data-testid="stMainBlockContainer"] { max-width: 90rem; }
[class*="st-key-line_"] > :first-child { flex: 1 1 12rem; min-width: 0; }
[role="tab"][aria-selected="true"] p, button[role="radio"][aria-checked="true"] p {
    color: color-mix(in srgb, currentColor 75%, light-dark(black, white));
}
[class*="st-key-hidden_"] { display: none; }
[data-testid="stSidebarUserContent"] { padding-top: 1rem; }
[data-testid="stElementToolbarButton"]:has([aria-label="Download as CSV"]) { display: none; }
</style>"""


def show_frame() -> None:
    st.html(_STYLE)
    leave_when_forgotten()
    if st.query_params.pop(FORGOTTEN, None):
        st.toast(
            "Your files, settings and results have been removed.", icon=":material/delete:", duration="long"
        )
    with st.sidebar:
        if workspace().shows_demo:
            st.badge("Simulated demo data", icon=":material/science:", color="violet")
        st.caption(f"Files are kept in memory only, for {IDLE_MINUTES:g} idle minutes.")
        if st.button("Forget my data", icon=":material/delete:", width="stretch"):
            _confirm_forgetting()
        _redraw_on_reconnecting()


@st.fragment(run_every=3600)
def _redraw_on_reconnecting() -> None:
    """With a timed fragment on it, a tab that was offline asks for the page anew, and so gets its callbacks back."""


@st.dialog("Forget my data")
def _confirm_forgetting() -> None:
    st.write("This stops any run and removes your files, settings and results from the server.")
    if st.button("Forget everything", type="primary"):
        forget_visitor()


def show_unexpected_error(error: Exception) -> bool:
    st.error(
        f"Cohort Audit met a fault of its own on this page ({type(error).__name__}). Your files and results "
        "are still loaded, and the server's log shows where it happened.",
        icon=":material/error:",
    )
    return True
