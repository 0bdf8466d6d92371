import streamlit as st

from pages.sections.results import circumstances, risks, standings
from pages.sections.results.second_opinion import show_second_opinion
from pages.widgets.common import go_button
from pages.widgets.draw import html, open_page, sections
from privacy_core.presentation.wording import verdicts

results = open_page("Results", style=standings.STYLE)
assessment = results.assessment

standings.show_verdicts(results)
if not verdicts.ranked(assessment):
    circumstances.show_circumstances(results)
    st.stop()
circumstances.show_alerts(assessment)
risks.show_risk_chart(assessment)
circumstances.show_circumstances(results)
sections(
    "results",
    {
        "Findings": lambda: html("board", assessment),
        "Every attack": lambda: risks.show_every_attack(results),
        "Anonymeter's second opinion": lambda: show_second_opinion(results),
    },
)
html("limits", assessment)
go_button("Prepare the brief and report", "pages/report.py")
