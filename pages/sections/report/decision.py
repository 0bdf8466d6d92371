"""The record around a brief: the committee's decision, the file that goes out, and earlier attempts."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from pages.server.visitors import workspace
from pages.widgets import inputs
from pages.widgets.common import uploader
from pages.widgets.draw import show
from pages.widgets.text import bullets, plain
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.history import same_patients, with_earlier
from privacy_core.assessment.record import Decision
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import assessment_from_json
from privacy_core.errors import InputError
from privacy_core.presentation.report import attempts
from privacy_core.presentation.report.verification import verification
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.recommendation import offered_conditions


@dataclass
class OutgoingFile:
    name: str = ""
    sha256: str = ""


def record_decision(assessment: Assessment, generator: Generator) -> None:
    st.subheader("The committee's decision", anchor=False)
    if not (hashes := assessment.hashes_of(generator.name)):
        st.caption("A decision belongs to a file, and this result knows none for this release.")
        return
    name, offered = generator.name, offered_conditions(assessment, generator)
    decision = _recorded(assessment, name)

    def field(part: str) -> tuple[Any, inputs.Save]:
        return getattr(decision, part), lambda value: _amend(name, part, lambda _: value)

    def tick(condition: str, is_ticked: bool) -> None:
        def conditions(now: Decision) -> str:
            others = [each for each in now.lines if each != condition]
            return "\n".join([*others, condition] if is_ticked else others)

        _amend(name, "conditions", conditions)

    def write(text: str) -> None:
        _amend(
            name,
            "conditions",
            lambda now: "\n".join([*filter(offered.__contains__, now.lines), text]).strip(),
        )

    # Each release has its own boxes, so that nothing half typed passes to another.
    own = hashes[0][:12]
    inputs.select(f"Decision on {plain(name)}", words.RULINGS, *field("ruling"), key=f"ruling {own}")
    if decision.ruling is None:
        return
    for condition in offered:
        save = partial(tick, condition)
        inputs.checkbox(condition, condition in decision.lines, save, key=f"{condition} {own}")
    written = "\n".join(line for line in decision.lines if line not in offered)
    inputs.text_area(
        "Other conditions, or reasons", written, write, key=f"conditions {own}", placeholder="One a line"
    )
    with st.container(horizontal=True):
        inputs.text("Decided by", *field("decided_by"), key=f"decided by {own}")
        inputs.date("Decided on", *field("decided_on"), key=f"decided on {own}")
    st.caption("It is kept in `result.json`, so download that again.")


def _recorded(assessment: Assessment, name: str) -> Decision:
    """The ruling on that generator's files; or else what is left of one that was taken back, or a blank."""
    hashes = assessment.hashes_of(name)
    withdrawn = (each for each in assessment.decisions if each.files == hashes and each.ruling is None)
    return assessment.decision_on(hashes) or next(withdrawn, Decision(generator=name))


def _amend(name: str, part: str, value_of: Callable[[Decision], object]) -> None:
    """Sets one part of the decision. It reads the decision anew, since one click can bring several changes."""
    space = workspace()
    if space.results:
        now = _recorded(space.results.assessment, name)
        changed = now.model_copy(update={part: value_of(now), "generator": name})
        found = space.results.assessment.with_decision(changed)
        space.amend(decision=found.decision, earlier_decisions=found.earlier_decisions)


def check_outgoing_file(assessment: Assessment) -> None:
    outgoing = workspace().state(OutgoingFile)

    def take(files: list[tuple[str, bytes]]) -> None:
        outgoing.name, outgoing.sha256 = files[0][0], hashlib.sha256(files[0][1]).hexdigest()

    st.subheader("Is this the approved file?", anchor=False)
    st.caption("Drop the file here just before it goes out.")
    uploader("outgoing", "Outgoing file", take)
    if outgoing.sha256:
        found = verification(assessment, outgoing.name, outgoing.sha256)
        answer, *rest = found.lines
        alert = {"green": st.success, "amber": st.warning, "red": st.error}[found.light]
        alert(f"**{plain(answer)}**\n\n{bullets(rest)}")


def show_attempts(assessment: Assessment, generator: Generator) -> None:
    with st.expander("Attempts on this cohort", icon=":material/history:"):
        st.markdown(plain(attempts.tally(assessment, generator)))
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
