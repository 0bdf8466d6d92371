"""The story's screens, from an assessment of the demo that leaves the visitor's own work alone."""

import time

import streamlit as st

from pages.server.runs import start_demo
from pages.server.workspace import Workspace
from privacy_core.presentation.charts.exhibits import Chart
from privacy_core.presentation.charts.story import scenes

# The text has room for three lines, so that the buttons stay under the pointer from screen to screen.
STYLE = """
.st-key-story h1 { font-size: clamp(2.1rem, 2.7vw, 3.2rem); }
.st-key-story [data-testid="stMarkdownContainer"] p {
    font-size: clamp(1.4rem, 1.75vw, 2.1rem); line-height: 1.4; min-height: 4.2em; }
.st-key-picture, :has(> .st-key-picture) { height: max(390px, 100vh - 440px) !important; flex: none; }
"""


@st.cache_resource(show_spinner=False)
def demo_scenes() -> list[Chart]:
    """Shared by all visitors, since none of it is real."""
    space = Workspace()
    start_demo(space, second_opinion=False)
    while space.is_busy:
        time.sleep(0.05)
    if not (space.results and space.results.run):
        raise RuntimeError("The demo could not be assessed.")
    return scenes(space.results.run)
