"""Hands out the brief, the full report and the figures behind them."""

import time
from dataclasses import dataclass
from functools import partial

import streamlit as st

from pages.server.visitors import workspace
from pages.server.workspace import Results, Workspace
from pages.widgets import inputs
from pages.widgets.common import download
from pages.widgets.text import plain
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import Run
from privacy_core.assessment.storage import assessment_to_json
from privacy_core.presentation.report import brief_pdf, exposed_csv, render_report, report_pdf, results_csv
from privacy_core.presentation.wording import verdicts
from privacy_core.presentation.wording.recommendation import recommend

_TYPING_ARRIVES = 0.5  # seconds


@dataclass
class BriefChoice:
    generator: str = ""


def offer_documents(assessment: Assessment) -> str:
    """Returns the name of the generator that the brief is on."""
    choice, generators = workspace().state(BriefChoice), verdicts.ranked(assessment) or assessment.generators
    options = {each.name: f"{each.name} ({verdicts.label(each)})" for each in generators}
    decided = assessment.decision.generator if assessment.decision else ""
    name = next(each for each in (choice.generator, decided, *options) if each in options)
    with st.container(border=True):
        inputs.select(
            "Release to decide on", options, name, partial(setattr, choice, "generator"), key="brief on"
        )
        advice = recommend(assessment, assessment.generator(name))
        st.markdown(f"**{plain(advice.headline)}**")
        st.caption(plain(advice.reason))
        # A plain button brings what was last typed. A download button would outrun it.
        with st.container(horizontal=True):
            if st.button("Make the brief", type="primary", icon=":material/description:"):
                _hand_over_brief(assessment, name)
            if st.button("Make the report"):
                _hand_over_report(assessment)
    return name


@st.dialog("Your brief is ready")
def _hand_over_brief(assessment: Assessment, generator: str) -> None:
    st.write(f"Two pages on {plain(generator)}, for the committee to sign. The full report is its annex.")
    brief = partial(brief_pdf, assessment, generator)
    with st.container(horizontal=True):
        download("Download the brief", brief, "brief.pdf", "application/pdf", type="primary")
        download("Download the annex", partial(report_pdf, assessment), "report.pdf", "application/pdf")
    _note_missing_opinion()


@st.dialog("Your report is ready")
def _hand_over_report(assessment: Assessment) -> None:
    st.write("All the evidence on every generator, as one file that opens in any browser without a network.")
    with st.container(horizontal=True):
        download(
            "Download the report",
            partial(render_report, assessment),
            "report.html",
            "text/html",
            type="primary",
        )
        download("As a PDF", partial(report_pdf, assessment), "report.pdf", "application/pdf")
    _note_missing_opinion()


def _note_missing_opinion() -> None:
    if workspace().is_asking_anonymeter:
        st.info(
            "Anonymeter is still at work, so the report lacks its opinion.", icon=":material/hourglass_top:"
        )


def offer_files(results: Results) -> None:
    with st.container(border=True, gap="xsmall"):
        saved = partial(_saved_result, workspace(), results.assessment)
        download("Download result.json", saved, "result.json", "application/json", type="tertiary")
        st.caption("Reopens on Home with your answers. It holds no patient data.")
        figures = partial(results_csv, results.assessment)
        download("Download results.csv", figures, "results.csv", "text/csv", type="tertiary")
        if results.run:
            content, name = partial(_exposed_patients, results.run), "CONFIDENTIAL-exposed-patients.csv"
            download("Download the exposed patients", content, name, "text/csv", type="tertiary")
            st.caption("**Confidential:** it names real patients. Never send it with the report.")
        else:
            st.caption(
                "The list of exposed patients needs the patient data, which a saved result does not hold."
            )


def _saved_result(space: Workspace, drawn: Assessment) -> str:
    time.sleep(_TYPING_ARRIVES)  # the click that downloads may also be what sends the last answer
    return assessment_to_json(space.results.assessment if space.results else drawn)


def _exposed_patients(run: Run) -> str:
    return exposed_csv({name: run.exposed_patients(name) for name in run.study.generators})
