from typing import Any

import streamlit as st

from pages.sections.story.telling import STYLE, demo_scenes
from pages.widgets.demo import demo_button
from pages.widgets.draw import add_style, plot
from pages.widgets.text import plain

add_style(STYLE)
with st.spinner("Attacking the demo's releases. This takes a few seconds, the first time only."):
    scenes = demo_scenes()

# In the address, so that a refresh keeps the place.
places = {str(number): number for number in range(1, len(scenes) + 1)}
number = places.get(st.query_params.get("screen", ""), 1)
scene = scenes[number - 1]


def turn_to(screen: int) -> None:
    st.query_params["screen"] = str(screen)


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
