import streamlit as st

from pages.sections.columns import matches, tags
from pages.server import setup
from pages.server.visitors import workspace
from pages.widgets.common import go_button, heading, point_to, row, warn
from pages.widgets.settings import show_setting, show_settings_file
from pages.widgets.text import plain
from privacy_core.errors import name_list

space = workspace()
heading("Columns")
if space.table("cohort") is None:
    point_to("Data", setup.missing_step(space) or "")
with row(wrap=False):
    st.markdown(plain(tags.origin_of_tags(space)), width="stretch")
    go_button("Next: choose the attacks", "pages/attacks.py")

tags.show_counts(space)
tags.show_guesses(space)

with st.container():
    if not setup.has_genes(space) or space.settings.known_columns:
        with st.container(border=True):
            show_setting("known_columns")

stray = setup.preview(space).stray_words
words = list(dict.fromkeys(word for found in stray.values() for word in found))
with st.container():
    if stray:
        warn(f"Among the numbers or dates in {name_list(stray)} there are words: {name_list(words)}.")
        if st.button("These words mean missing"):
            space.change(missing_markers=(*space.settings.missing_markers, *words))
            st.rerun()

with st.container(border=True):
    st.markdown("**What will researchers study?** Optional: this tests usefulness, and changes no attack.")
    kinds = {"outcome": None, "survival_time": "number", "survival_event": "category"}
    for place, (name, kind) in zip(st.columns(3), kinds.items(), strict=True):
        with place:
            show_setting(name, setup.clinical_names(space, kind))

tags.show_editor(space)
with st.expander("Change many columns at once", icon=":material/checklist:"):
    tags.show_bulk_editor(space)

quasi_identifiers, sensitive = setup.preview(space).disclosure(space.settings)
with st.expander("What outsiders could know, and what is sensitive", icon=":material/lock:"):
    left, right = st.columns(2, gap="large")
    with left:
        show_setting("quasi_identifiers", suggested=quasi_identifiers)
    with right:
        show_setting("sensitive", suggested=sensitive)
with st.expander("Missing values and dates", icon=":material/event:"):
    left, right = st.columns(2, gap="large")
    with left:
        show_setting("missing_markers", words)
    with right:
        show_setting("date_order")
matches.show_matches(space)
show_settings_file(space)
