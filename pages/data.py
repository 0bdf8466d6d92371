from functools import partial

import streamlit as st

from pages.sections.data.files import show_files, show_holdout, show_trials
from pages.sections.data.holdout import finished_check, show_holdout_advice
from pages.sections.data.waiting import show_waiting
from pages.server.arrivals import drop
from pages.server.datasets import Purpose
from pages.server.setup import missing_step
from pages.server.visitors import workspace
from pages.widgets.common import go_button, heading, inform, row, uploader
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
        "Holdout, if you have one",
        "Similar patients that no generator saw. To rule out a leak, you need either a holdout or trial runs.",
    ),
    "trial": (
        "Trial runs, if you have no holdout",
        "Your generator is trained five more times, each time without a fifth of the patients. Download the five "
        "tables to train on, and drop the five results here, today or on a later visit.",
    ),
}


space = workspace()
heading(
    "Data", "Add your files as they are: CSV, Excel, Parquet, cBioPortal, MAF, GEO and more, zipped or not."
)
if space.is_simulated:
    inform("These are the demo's simulated files. Add your own cohort, and they all go.", "science")
has_trials = space.of("trial") or any(each.box == "trial" for each in space.waiting)
for purpose, (title, explanation) in SECTIONS.items():
    if purpose == "trial" and space.of("holdout") and not has_trials:
        continue
    with st.container(border=True):
        words, box = st.columns(2, gap="medium")
        words.subheader(title, anchor=False)
        words.caption(explanation)
        with box:
            uploader(purpose, title, partial(drop, space, purpose), several=True)
        if purpose == "holdout":
            check = finished_check(space)
            show_holdout(space, check)
        elif purpose == "trial":
            show_trials(space)
        else:
            show_files(space, purpose)
        show_waiting(space, purpose)
        if purpose == "holdout":
            show_holdout_advice(space, check)

step = missing_step(space)
with row():
    go_button("Next: check the columns", "pages/columns.py", disabled=step is not None)
    if step:
        st.caption(plain(step))
