from functools import partial

import streamlit as st

from pages.sections.data.files import show_files, show_holdout
from pages.sections.data.holdout import finished_check, show_holdout_advice
from pages.sections.data.waiting import show_waiting
from pages.server.arrivals import drop
from pages.server.datasets import Purpose
from pages.server.setup import missing_step
from pages.server.visitors import workspace
from pages.widgets.common import go_button, heading, uploader
from pages.widgets.text import plain

SECTIONS: dict[Purpose, tuple[str, str]] = {
    "cohort": (
        "Real cohort",
        "The patients that the generators were trained on. A clinical file and omics files are joined by patient.",
    ),
    "release": (
        "Synthetic releases",
        "The tables that you might share. Files with the same generator name are judged together.",
    ),
    "holdout": (
        "Holdout (optional)",
        "Similar patients that no generator saw. Without them a leak can be found, but not ruled out.",
    ),
}


def take(box: Purpose, files: list[tuple[str, bytes]]) -> None:
    if note := drop(workspace(), box, files):
        st.toast(plain(note), icon=":material/settings:")


space = workspace()
heading(
    "Data", "Add your files as they are: CSV, Excel, Parquet, cBioPortal, MAF, GEO and more, zipped or not."
)
if space.is_simulated:
    st.info(
        "These are the demo's simulated files. Add your own cohort, and they all go.",
        icon=":material/science:",
    )
for purpose, (title, explanation) in SECTIONS.items():
    with st.container(border=True):
        words, box = st.columns(2, gap="medium")
        words.subheader(title, anchor=False)
        words.caption(explanation)
        with box:
            uploader(purpose, title, partial(take, purpose), several=True)
        if purpose == "holdout":
            check = finished_check(space)
            show_holdout(space, check)
            show_waiting(space, purpose)
            show_holdout_advice(space, check)
        else:
            show_files(space, purpose)
            show_waiting(space, purpose)

step = missing_step(space)
with st.container(horizontal=True, vertical_alignment="center"):
    go_button("Next: check the columns", "pages/columns.py", disabled=step is not None)
    if step:
        st.caption(plain(step))
