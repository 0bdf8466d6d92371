"""Hands out the brief, its annex and the figures behind them."""

import time
from functools import partial

import streamlit as st

from pages.server.visitors import workspace
from pages.server.workspace import Results, Workspace
from pages.widgets.common import download, inform, warn
from pages.widgets.draw import choose
from pages.widgets.text import plain
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import Run
from privacy_core.presentation.report import as_pdf, brief_html, exposed_csv, render_report, results_csv
from privacy_core.presentation.report.brief import STALE
from privacy_core.presentation.report.pdf import font_warning
from privacy_core.presentation.wording.choice import candidates
from privacy_core.presentation.wording.recommendation import recommend
from privacy_core.presentation.wording.summary import label

_TYPING_ARRIVES = 0.5  # seconds


def offer_documents(assessment: Assessment) -> Generator:
    """Returns the generator that the brief is on."""
    options = {each.name: f"{each.name} ({label(each)})" for each in assessment.generators}
    # Ordered once a run, so that an answer or a decision never puts another release first under the visitor's hand.
    run = assessment.created_at, list(options)
    names = workspace().remember("report order", run, lambda: [each.name for each in candidates(assessment)])
    with st.container(border=True):
        name = choose("Release to decide on", names, "report of", options.__getitem__)
        advice = recommend(assessment, assessment.generator(name))
        st.markdown(f"**{plain(advice.headline)}**")
        st.caption(plain(advice.reason))
        # A plain button brings what was last typed. A download button would outrun it.
        if st.button("Make the brief and annex", type="primary", icon=":material/description:"):
            _hand_over(assessment, name)
    return assessment.generator(name)


@st.dialog("Your brief is ready")
def _hand_over(assessment: Assessment, name: str) -> None:
    space = workspace()
    papers = {
        "brief": brief_html(assessment, name, is_stale=space.is_stale),
        "annex": render_report(assessment, name, is_stale=space.is_stale),
    }
    st.write(f"The brief on {plain(name)} is for the committee to sign. Its annex holds the evidence.")
    for warning in filter(None, [STALE if space.is_stale else "", font_warning("".join(papers.values()))]):
        warn(warning)
    if space.is_asking_anonymeter:
        inform("Anonymeter is still at work, so the annex lacks its opinion.", "hourglass_top")
    for paper, html in papers.items():
        with st.container(horizontal=True):
            pdf = partial(as_pdf, html)
            download(f"Download the {paper}", pdf, f"{paper}.pdf", type="primary", width=220)
            download(f"The {paper} as HTML", html, f"{paper}.html", type="tertiary")


def offer_files(results: Results) -> None:
    with st.container(border=True, gap="xsmall"):
        saved = partial(_saved_result, workspace(), results.assessment)
        download("Download result.json", saved, "result.json", type="tertiary")
        st.caption("Reopens on Home with your answers and decisions. It holds no patient data.")
        figures = partial(results_csv, results.assessment)
        download("Download results.csv", figures, "results.csv", type="tertiary")
        if results.run:
            content, name = partial(_exposed_patients, results.run), "CONFIDENTIAL-exposed-patients.csv"
            download("Download the exposed patients", content, name, type="tertiary")
            st.caption("**Confidential:** it names real patients. Never send it with the report.")


def _saved_result(space: Workspace, drawn: Assessment) -> str:
    time.sleep(_TYPING_ARRIVES)  # the click that downloads may also be what sends the last answer
    return (space.results.assessment if space.results else drawn).model_dump_json()


def _exposed_patients(run: Run) -> str:
    return exposed_csv({name: run.exposed_patients(name) for name in run.study.generators})
