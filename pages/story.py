"""One patient's story, from an assessment of the demo that leaves the visitor's own work alone."""

import time
from typing import Any

import streamlit as st

from pages.server.runs import start_demo
from pages.server.workspace import Workspace
from pages.widgets.draw import add_style, plot
from pages.widgets.run_buttons import demo_button
from pages.widgets.text import plain
from privacy_core.presentation.charts import story
from privacy_core.presentation.charts.exhibits import Chart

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
    return story.scenes(space.results.run)


def turn_to(screen: int) -> None:
    st.query_params["screen"] = str(screen)


add_style(STYLE)
with st.spinner("Attacking the demo's releases. This takes a few seconds, the first time only."):
    scenes = demo_scenes()

# In the address, so that a refresh keeps the place.
places = {str(number): number for number in range(1, len(scenes) + 1)}
number = places.get(st.query_params.get("screen", ""), 1)
scene = scenes[number - 1]

with st.container(key="story"):
    st.title(scene.title, anchor=False)
    st.markdown(plain(scene.caption))
    if scene.figure:
        with st.container(key="picture", height=390, border=False):
            plot(scene.figure, scene.title, height="stretch")
with st.container(horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"):
    back: dict[str, Any] = {"size": "large", "shortcut": "Left"}
    if number > 1:
        st.button("Back", "back", on_click=turn_to, args=(number - 1,), **back)
    elif st.button("Back", "home", **back):
        st.switch_page("pages/home.py")
    st.caption(f"{number}/{len(scenes)}", width="content")
    forward: dict[str, Any] = {"type": "primary", "size": "large"}
    if number < len(scenes):
        st.button("Next", "next", on_click=turn_to, args=(number + 1,), shortcut="Right", **forward)
    else:
        demo_button("See the results", **forward)
