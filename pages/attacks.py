import streamlit as st

from pages.sections.attacks.advanced import show_advanced_settings, show_presets, show_settings_file
from pages.sections.attacks.checks import show_checks
from pages.server import setup
from pages.server.datasets import Purpose
from pages.server.visitors import workspace
from pages.widgets.common import heading
from pages.widgets.guards import point_to
from pages.widgets.progress import show_job
from pages.widgets.run_buttons import run_button
from privacy_core.errors import counted

_REFERENCES: dict[Purpose, str] = {"holdout": "a holdout", "trial": "trial runs"}

space = workspace()
heading("Attacks", "Each release is attacked in several ways and searched for copies of real patients.")
if step := setup.missing_step(space):
    point_to("pages/data.py", "Go to Data", step)

with st.container(border=True):
    usable = setup.usable_releases(space)
    references = [words for purpose, words in _REFERENCES.items() if space.of(purpose)]
    reference = f"with {' and '.join(references)}" if references else "without a holdout or trial runs"
    generators = counted(len({each.generator for each in usable}), "generator")
    st.markdown(f"**{counted(len(usable), 'release')} from {generators}, {reference}**")
    show_presets(space)
    with st.container():
        ready = show_checks(space)
    blocked = show_job() or not ready
    run_button("Run the attacks", then="pages/results.py", icon=":material/play_arrow:", disabled=blocked)
with st.expander("Advanced settings", icon=":material/tune:"):
    show_advanced_settings(space)
show_settings_file(space)
