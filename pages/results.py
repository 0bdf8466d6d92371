import streamlit as st

from pages.sections.results import cards, findings, risks
from pages.widgets.common import go_button
from pages.widgets.draw import open_page, sections
from privacy_core.presentation.wording import verdicts

results = open_page("Results", style=cards.STYLE)
assessment = results.assessment

cards.show_verdicts(assessment)
if not verdicts.ranked(assessment):
    findings.show_circumstances(results)
    st.stop()
findings.show_alerts(assessment)
with st.container(key="evidence"):
    sections(
        "results",
        {
            "Risk chart": lambda: risks.show_risk_chart(assessment),
            findings.tab_name(assessment): lambda: findings.show_findings(results),
            "Every attack": lambda: risks.show_every_attack(assessment),
            "Anonymeter's second opinion": lambda: risks.show_second_opinion(results),
        },
    )
findings.show_circumstances(results)
go_button("Choose a release", "pages/compare.py")
