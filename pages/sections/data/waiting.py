"""Asks where files belong that may have been dropped in the wrong box, or that came in one archive."""

from functools import partial

import streamlit as st

from pages.server.arrivals import keep_archives_whole, own_files, place_waiting
from pages.server.datasets import Place, Purpose, Unplaced, namesake
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import row
from pages.widgets.text import plain, spoken
from privacy_core.errors import counted

_Choice = tuple[Place | None, bool]  # a place, and whether the file replaces what is there


def show_waiting(space: Workspace, box: Purpose) -> None:
    waiting = [each for each in space.waiting if each.box == box]
    if not waiting:
        return
    with st.container(border=True, gap="xsmall"):
        for doubt in dict.fromkeys(each.doubt for each in waiting):
            files = [each for each in waiting if each.doubt == doubt]
            question = "Where do these files belong?" if len(files) > 1 else "Where does it belong?"
            st.warning(plain(f"{doubt} {question}"), icon=":material/help:")
            for file in files:
                _show_choice(space, file)
        with st.container(horizontal=True):
            label = "Put them there" if len(waiting) > 1 else "Put it there"
            undecided = not all(each.place for each in waiting)
            if st.button(label, key=f"place_{box}", type="primary", disabled=undecided):
                place_waiting(space, box)
                st.rerun()
            if box == "release" and any(each.archive for each in waiting):
                st.button("The archive goes out whole", on_click=keep_archives_whole, args=(space,))


def _choices(space: Workspace, file: Unplaced) -> dict[_Choice, str]:
    choices: dict[_Choice, str] = {} if file.place else {(None, False): "Choose…"}
    choices["release", False] = "A synthetic release"
    if older := namesake(file.upload, own_files(space, "release")):
        choices["release", False] = "A further release: keep both"
        choices["release", True] = f"Replace {older.name}"
    real: tuple[Purpose, ...] = ("cohort", "holdout")
    for purpose in real:
        choices[purpose, False] = "The real cohort" if purpose == "cohort" else "The holdout"
        if present := own_files(space, purpose):
            older = namesake(file.upload, present) if len(present) > 1 else None
            choices[purpose, False] = f"More real data: add to the {purpose}"
            choices[purpose, True] = f"Replace {older.name}" if older else f"Replace the {purpose}"
    return choices | {("trial", False): "A trial's release", ("nowhere", False): "Leave it out"}


def _show_choice(space: Workspace, file: Unplaced) -> None:
    upload, choices = file.upload, _choices(space, file)
    file.replaces &= (file.place, True) in choices  # what it was to replace may have been removed meanwhile
    about = counted(len(upload.parsed.frame), "row") if upload.parsed else upload.problem
    with row(key=f"line_{upload.name}"):
        st.markdown(f"**{plain(upload.name)}**&ensp;:gray[{plain(about)}]", width="stretch")
        inputs.select(
            f"Place of {spoken(upload.name)}",
            choices,
            (file.place, file.replaces),
            partial(_choose, file),
            key=f"place_of_{upload.name}",
            label_visibility="collapsed",
            width=320,
        )


def _choose(file: Unplaced, choice: _Choice) -> None:
    file.place, file.replaces = choice
