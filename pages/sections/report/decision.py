"""The record around a brief: the committee's decision, the file that goes out, and earlier attempts."""

import hashlib
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.server.visitors import workspace
from pages.widgets import inputs
from pages.widgets.common import uploader
from pages.widgets.draw import show
from pages.widgets.text import plain
from privacy_core.assessment.history import same_patients, with_earlier
from privacy_core.assessment.record import Decision
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import assessment_from_json
from privacy_core.errors import InputError
from privacy_core.presentation.report import attempts, form
from privacy_core.presentation.report.verification import verification


@dataclass
class OutgoingFile:
    name: str = ""
    sha256: str = ""


def record_decision(assessment: Assessment, generator: str) -> None:
    decision = assessment.decision
    subject = decision.generator if decision else generator

    def field(name: str) -> tuple[Any, inputs.Save]:
        return getattr(decision, name, None), partial(_decide, subject, name)

    with st.expander("Record the committee's decision", icon=":material/gavel:"):
        rulings = {None: "Not yet decided"} | form.RULINGS
        inputs.select(f"Decision on {plain(subject)}", rulings, *field("ruling"), key="ruling", width=360)
        if decision:
            inputs.text_area("Conditions and reasons", *field("conditions"), key="conditions", height=68)
            with st.container(horizontal=True):
                inputs.text("Decided by", *field("decided_by"), key="decided by")
                inputs.date("Decided on", *field("decided_on"), key="decided on")


def _decide(generator: str, name: str, value: Any) -> None:
    space = workspace()
    before = space.results.assessment.decision if space.results else None
    fields = (dict(before) if before else {"generator": generator}) | {name: value}
    space.amend(decision=Decision(**fields) if fields.get("ruling") else None)


def check_outgoing_file(assessment: Assessment) -> None:
    outgoing = workspace().state(OutgoingFile)

    def take(files: list[tuple[str, bytes]]) -> None:
        outgoing.name, outgoing.sha256 = files[0][0], hashlib.sha256(files[0][1]).hexdigest()

    with st.expander("Check a file before it goes out", icon=":material/verified:"):
        st.caption("Drop it here to see whether it is, byte for byte, a release that was assessed.")
        uploader("outgoing", "Outgoing file", take)
        if outgoing.sha256:
            found = verification(assessment, outgoing.name, outgoing.sha256)
            verdicts = {each.verdict for each in found.generators}
            alert = (
                st.success
                if verdicts == {"no_leak_found"}
                else st.warning
                if verdicts == {"inconclusive"}
                else st.error
            )
            alert("\n\n".join(map(plain, found.lines)))


def show_attempts(assessment: Assessment) -> None:
    with st.expander("Attempts on this cohort", icon=":material/history:"):
        st.markdown(plain(attempts.tally(assessment)))
        if assessment.attempts.earlier:
            show(attempts.history(assessment))
        st.caption("Add the `result.json` of any earlier attempt, so that the brief counts it.")
        uploader("earlier", "Earlier results", _add_earlier, several=True)


def _add_earlier(files: list[tuple[str, bytes]]) -> None:
    space = workspace()
    if not space.results:
        return
    shown, earlier = space.results.assessment, []
    for name, content in files:
        try:
            earlier.append(assessment_from_json(content))
        except InputError as error:
            raise InputError(f"{name}: {error}") from None
        if not same_patients(shown, earlier[-1]):
            raise InputError(f"{name} shares neither this cohort nor this holdout, so nothing was added.")
    updated = with_earlier(shown, earlier)
    space.amend(**{name: value for name, value in updated if value is not getattr(shown, name)})
