"""Why a holdout helps, how large it must be, and how to make one."""

import math
from functools import partial

import streamlit as st

from pages.server import setup
from pages.server.checks import HoldoutCheck, holdout_check, is_done_soon
from pages.server.split import Split, part_csv, roles_json
from pages.server.workspace import Workspace
from pages.widgets import inputs
from pages.widgets.common import download
from pages.widgets.progress import redraw_when_done
from privacy_core.errors import counted
from privacy_core.stats.power import CLEARING_EXCESS, detectable_excess, smallest_split
from privacy_core.study.checks import FEWEST_PATIENTS

_USUAL_SHARE = 0.25


def finished_check(space: Workspace) -> HoldoutCheck | None:
    """None while the holdout is being compared with the cohort, or if either is missing."""
    check = holdout_check(space)
    return check.result() if check and is_done_soon(check) else None


def show_holdout_advice(space: Workspace, check: HoldoutCheck | None) -> None:
    if check is None and (pending := holdout_check(space)):
        st.info("Comparing the holdout with the cohort…", icon="spinner")
        redraw_when_done("holdout check", pending)
    elif check and check.serves:
        patients, held = setup.preview(space).patients, setup.preview(space, "holdout").patients
        st.caption(
            f"A holdout of {counted(held, 'patient')} beside a cohort of {patients:,} {_reach(patients, held)}"
        )
    with st.expander("Why a holdout helps, and how to make one", icon=":material/help:"):
        st.markdown(
            "An attack can succeed with no leak at all: anyone can guess that most patients are over fifty. "
            "So each attack is also run on patients that the generator never saw. Only what it learns about "
            "your cohort *beyond* that is a leak. At 0% an attacker cannot tell who was in the cohort, and at "
            "100% they always can."
        )
        if space.table("cohort"):
            _show_split(space)
        else:
            st.caption("Add the real cohort, and you can split it here.")


def _reach(patients: int, held: int) -> str:
    """What a holdout can show, to follow its mention."""
    excess = detectable_excess(patients, held)
    percent = math.ceil(100 * excess)  # up, so that a holdout just too small does not show the limit itself
    reveals = f"can reveal a leak of about {percent}%" if excess < 1 else "may miss even a complete leak"
    if excess <= CLEARING_EXCESS:
        return f"{reveals}. That is enough to clear most harmless releases."
    return f"{reveals}. That is too small to count on a clearance, which takes {CLEARING_EXCESS:.0%} or less."


def _show_split(space: Workspace) -> None:
    split, cohort = space.state(Split), setup.preview(space)
    total, fewest = cohort.patients, smallest_split(cohort.patients)
    if fewest:
        st.markdown(
            f"For a harmless release to be cleared, hold out **at least {fewest:,}** of your {total:,} patients."
        )
    else:
        st.markdown(
            f"**No split of {counted(total, 'patient')} is enough to count on a clearance.** A holdout can still "
            "reveal a large leak. To rule one out, find more patients of the same kind."
        )
    most = min(max(total // 2, fewest or 0), total - FEWEST_PATIENTS)
    if most < 2:
        return
    held = min(split.held_out or max(fewest or most, round(_USUAL_SHARE * total)), most)
    save = partial(setattr, split, "held_out")
    inputs.slider("Patients to hold out", held, save, key="held_out", min_value=1, max_value=most, width=520)
    st.markdown(f"That leaves {total - held:,} to train on. The holdout {_reach(total - held, held)}")
    is_held = cohort.held_out(held, space.settings.seed)
    with st.container(horizontal=True):
        for label, name, rows in (("To train on", "training", ~is_held), ("Holdout", "holdout", is_held)):
            part = partial(part_csv, space, held, name == "holdout")
            download(
                f"{label}: {counted(int(rows.sum()), 'row')}",
                part,
                f"{name}.csv",
            )
        download(
            "Column roles",
            partial(roles_json, space),
            "roles.json",
        )
    st.caption(
        "Train the generators again on the first file alone: earlier releases have seen the held-out patients. "
        "Then drop it above as the cohort, together with the column roles."
    )
