"""Shows the visitor's background jobs, and brings the page up to date when one ends."""

import streamlit as st

from pages.server.jobs import SECOND_OPINION, Job
from pages.server.visitors import workspace
from pages.widgets.text import plain
from privacy_core.errors import counted

# Only the browser knows whether a dialog is open or a click is under way, and either would be lost to a
# rerun. So the server draws a hidden button, and the browser presses it at the first quiet moment.
REDRAW_SCRIPT = """<style>[class*="st-key-redraw_"] { display: none; }</style><script>
if (!window.redrawTimer) {
    let quietFrom = 0;
    const note = (names, until) => names.forEach(name => addEventListener(name, () => quietFrom = until(), true));
    note(["pointerdown"], () => Date.now() + 10000);
    note(["pointerup", "pointercancel", "keydown"], () => Date.now() + 700);
    window.redrawTimer = setInterval(() => {
        const button = document.querySelector('[class*="st-key-redraw_"] button');
        const busy = '[data-testid="stDialog"], [data-testid="stDownloadButton"] [data-testid="stSpinnerIcon"]';
        const drawn = document.querySelector('[data-test-script-state="notRunning"]');
        if (button && drawn && Date.now() > quietFrom && !document.querySelector(busy)) {
            quietFrom = Date.now() + 1000;
            button.click();
        }
    }, 100);
}
</script>"""


def redraw_when_free(name: str) -> None:
    """In a fragment that polls, runs the whole page again once that can close no dialog and swallow no click."""
    if st.button("Update the page", key=f"redraw_{name}"):
        st.rerun()


def show_job() -> bool:
    """The assessment's progress here, and Anonymeter's in the sidebar. Returns whether results are awaited."""
    awaited = _show("assessment", "The run")
    if not awaited:
        _show(SECOND_OPINION, "Anonymeter's second opinion")
    return awaited


def follow_job(name: str, subject: str) -> bool:
    """Progress and Cancel for a job from `start_job`, or why `subject` stopped. Returns whether it is running."""
    return _show(name, subject)


def _job(name: str) -> Job | None:
    space = workspace()
    if isinstance(space.jobs, dict):
        return space.jobs.get(name)
    return space.job if name == "assessment" else space.side_jobs.get(name)


def _show(name: str, subject: str) -> bool:
    # One container whatever it holds, so that what follows keeps its place and state when the job ends.
    place = st.container()
    job = _job(name)
    # Read first, so that a job that ends meanwhile is followed once more rather than missed.
    running = job is not None and job.active
    if job and job.error:
        place.error(plain(job.error), title=f"{subject} stopped", icon=":material/error:")
    # The second opinion keeps out of the way of the results.
    with st.sidebar if name == SECOND_OPINION else place:
        if running:
            _follow(name)
        elif job and job.cancelled:
            st.caption(f"{subject} was cancelled.")
    return running


@st.fragment(run_every=0.5)
def _follow(name: str) -> None:
    job, wide = _job(name), name != SECOND_OPINION
    key = "cancel_job" if name in ("assessment", SECOND_OPINION) else f"cancel_job_{name}"
    with st.container(border=wide, horizontal=wide, vertical_alignment="center", gap="xsmall"):
        running = job is not None and job.active
        st.progress(*((job.fraction, plain(_doing(job))) if job and running else (1.0, "Finished")))
        if st.button("Cancel", key=key, type="secondary" if wide else "tertiary"):
            if job:
                job.cancel()
            st.rerun()
        if not running:
            redraw_when_free(name)


def _doing(job: Job) -> str:
    ahead = job.ahead
    if "warm_up" in ahead:
        return "Getting ready. The first start after installing takes a little longer."
    return f"Waiting for the server: {counted(len(ahead), 'job')} ahead of yours" if ahead else job.message
