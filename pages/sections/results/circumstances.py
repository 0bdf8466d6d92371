"""What the verdicts rest on: the tables, the settings that were changed, and the warnings."""

import streamlit as st

from pages.server.workspace import Results
from pages.widgets.common import warn
from pages.widgets.text import bullets, plain
from privacy_core.assessment.history import picking_caution
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording import verdicts

_MOST_UNFOLDED = 3


def show_alerts(assessment: Assessment) -> None:
    """What must be read with the verdicts."""
    said = " ".join(tier.remark for tier in verdicts.tiers(assessment))
    for alert in _alerts(assessment):
        if alert not in said:
            warn(alert)


def pointer_below(assessment: Assessment) -> str:
    """Counts what stands under the chart; empty where nothing does."""
    counts = {
        "unread file": len(verdicts.unassessed(assessment)),
        "changed setting": len(changed_settings(assessment.settings)),
        "warning": len(_warnings(assessment)),
    }
    below = [counted(count, noun) for noun, count in counts.items() if count]
    return f"↓ Under the chart: {', '.join(below)}." if below else ""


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
        st.info(bullets(changed), title="Settings that differ from their defaults", icon=":material/tune:")
    if warnings := _warnings(assessment):
        title = f"{counted(len(warnings), 'warning')} about this assessment"
        with st.expander(title, expanded=len(warnings) <= _MOST_UNFOLDED, icon=":material/warning:"):
            st.markdown(bullets(warnings))


def _alerts(assessment: Assessment) -> list[str]:
    cohort = assessment.cohort
    rejection = None if cohort.holdout_usable else cohort.holdout_objection
    return [each for each in (rejection, picking_caution(assessment)) if each]


def _warnings(assessment: Assessment) -> list[str]:
    """Those that the page does not say elsewhere."""
    unread = (each.summary for each in verdicts.unassessed(assessment))
    said = {*_alerts(assessment), assessment.outdated, *unread}
    warnings = dict.fromkeys((assessment.cohort.holdout_objection, *assessment.warnings))
    return [warning for warning in warnings if warning and warning not in said]
