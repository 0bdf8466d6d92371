"""What the verdicts rest on, and what to change: findings, tables, settings and warnings."""

import streamlit as st

from pages.server.workspace import Results
from pages.widgets.common import warn
from pages.widgets.draw import html, link, preselect
from pages.widgets.text import bullets, plain
from privacy_core.assessment.history import picking_caution
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording import verdicts
from privacy_core.presentation.wording.remedies import changes_for_maker


def show_alerts(assessment: Assessment) -> None:
    """What must be read with the verdicts."""
    said = " ".join(tier.remark for tier in verdicts.tiers(assessment))
    for alert in _alerts(assessment):
        if alert not in said:
            warn(alert)


def tab_name(assessment: Assessment) -> str:
    warnings = _warnings(assessment)
    return (
        f"Findings, and {counted(len(warnings), 'warning')}" if warnings else "Findings, and what to change"
    )


def show_findings(results: Results) -> None:
    assessment = results.assessment
    if warnings := _warnings(assessment):
        st.warning(bullets(warnings), icon=":material/warning:")
    for generator in verdicts.ranked(assessment):
        html("findings", assessment, generator, changes_for_maker(assessment, generator))
        is_exposing = results.run and generator.verdict == "leak" and generator.replicates
        if is_exposing and st.button(
            f"Patients exposed by {plain(generator.name)}", icon=":material/groups:", type="tertiary"
        ):
            preselect("patients of", generator.name)
            st.switch_page("pages/patients.py")
    if any(each.verdict == "leak" for each in assessment.generators):
        link("Make a protected release", "pages/protect.py", "shield")
    html("limits", assessment)


def show_circumstances(results: Results) -> None:
    assessment = results.assessment
    st.caption(plain(verdicts.scope(assessment)) + ("" if results.run else " Reopened from a saved result."))
    if unread := verdicts.unassessed(assessment):
        st.error(
            bullets(each.summary for each in unread),
            title="Not assessed, and not counted",
            icon=":material/error:",
        )
    if changed := changed_settings(assessment.settings):
        st.caption(f"**Settings that differ from their defaults:** {plain('. '.join(changed))}.")


def _alerts(assessment: Assessment) -> list[str]:
    cohort = assessment.cohort
    is_missed = not cohort.holdout_usable and any(
        each.reference_kind == "peer" for each in assessment.generators
    )
    return [each for each in (is_missed and cohort.holdout_objection, picking_caution(assessment)) if each]


def _warnings(assessment: Assessment) -> list[str]:
    """Those that the page does not say elsewhere."""
    unread = (each.summary for each in verdicts.unassessed(assessment))
    said = {*_alerts(assessment), assessment.outdated, *unread}
    warnings = dict.fromkeys((assessment.cohort.holdout_objection, *assessment.warnings))
    return [warning for warning in warnings if warning and warning not in said]
