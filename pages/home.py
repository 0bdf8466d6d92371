"""The first screen: what the dashboard does, the demo, and reopening a saved result."""

from dataclasses import dataclass

import streamlit as st

from pages.server.demo import demo, demo_archive
from pages.server.jobs import ASSESSMENT
from pages.server.visitors import workspace
from pages.server.workspace import Results, Workspace
from pages.widgets.common import download, heading, link, uploader
from pages.widgets.run_buttons import demo_button
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import assessment_from_json

QUESTIONS = (
    ("person_search", "Singling out", "Can it be used to describe exactly one real patient?"),
    ("link", "Linkability", "Can it tie a patient's clinical record to their gene profile?"),
    ("visibility", "Inference", "Can it reveal a diagnosis or outcome from a patient's genes?"),
    ("group", "Membership", "Can it show that a person was in the cohort at all?"),
)


def main() -> None:
    heading(
        "Does your synthetic data give patients away?",
        "Cohort Audit attacks a synthetic cohort as someone with bad intentions would, and checks what they learn "
        "against your real patients. You get a verdict for each generator and a brief for your ethics committee.",
    )
    with st.container(horizontal=True):
        demo_button("Run the demo", type="primary", icon=":material/play_arrow:")
        link("Follow one patient's story", "pages/story.py", "auto_stories")
        link("Assess my own files", "pages/data.py", "upload_file")
    st.caption("The demo's patients are simulated. It takes a few seconds, and nothing leaves this machine.")

    st.subheader("What it asks of the synthetic data", anchor=False)
    for column, (icon, name, question) in zip(st.columns(4, border=True), QUESTIONS, strict=True):
        column.markdown(f":primary[:material/{icon}:] **{name}**\n\n{question}")

    saved, about = st.columns(2, gap="large")
    with saved:
        st.subheader("Reopen a saved result", anchor=False)
        st.markdown(
            "A `result.json` brings back its charts and report. It needs no patient data, and holds none."
        )
        reopen_box()
    with about:
        st.subheader("Inside the demo", anchor=False)
        st.markdown("A simulated cancer cohort, a holdout, and small generators from harmless to reckless.")
        with st.expander("The generators"):
            st.markdown("\n".join(f"- **{name}.** {text}" for name, text in demo().descriptions.items()))
        download(
            "Download the demo's files",
            demo_archive,
            "cohort-audit-demo.zip",
        )


@dataclass
class Reopening:
    offered: Assessment | None = None  # dropped, and not yet shown
    shown: Assessment | None = None  # as its file has it


def reopen_box() -> None:
    space = workspace()
    state = space.state(Reopening)
    uploader(
        "result", "Saved result", lambda files: setattr(state, "offered", assessment_from_json(files[0][1]))
    )
    if state.offered is None:
        return
    has_changed = space.results is not None and space.results.assessment is not state.shown
    if not (has_changed or space.is_running(ASSESSMENT)):
        _reopen(space, state.offered)
    with st.container(border=True):
        st.markdown(
            "**Replace your present results?** The saved result would take their place, with anything you wrote "
            "on the Report page. To keep both, first download `result.json` there."
        )
        with st.container(horizontal=True):
            if st.button("Replace them", type="primary", key="replace results"):
                _reopen(space, state.offered)
            st.button("Keep my results", on_click=setattr, args=(state, "offered", None))


def _reopen(space: Workspace, assessment: Assessment) -> None:
    if space.is_simulated:  # or the demo's label would stand beside real results
        space.clear()
    space.end_jobs(ASSESSMENT)
    space.show(Results(assessment))
    state = space.state(Reopening)
    state.offered, state.shown = None, assessment
    st.switch_page("pages/results.py")


main()
