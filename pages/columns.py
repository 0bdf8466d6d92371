import streamlit as st

from pages.sections.attacks.advanced import show_settings_file
from pages.sections.columns.tags import (
    origin_of_tags,
    show_bulk_editor,
    show_counts,
    show_editor,
    show_guesses,
)
from pages.server import setup
from pages.server.visitors import workspace
from pages.widgets import fields
from pages.widgets.column_matches import show_matches
from pages.widgets.common import go_button, heading
from pages.widgets.guards import point_to
from pages.widgets.text import plain
from privacy_core.errors import name_list

space = workspace()
heading("Columns")
if space.table("cohort") is None:
    point_to("pages/data.py", "Go to Data", setup.missing_step(space) or "")
with st.container(horizontal=True, vertical_alignment="center", wrap=False):
    st.markdown(plain(origin_of_tags(space)), width="stretch")
    go_button("Next: choose the attacks", "pages/attacks.py")

show_counts(space)
show_guesses(space)

with st.container():
    if not setup.has_genes(space) or space.settings.known_columns:
        with st.container(border=True):
            fields.setting("known_columns")

stray = setup.preview(space).stray_words
words = list(dict.fromkeys(word for found in stray.values() for word in found))
with st.container():
    if stray:
        st.warning(
            plain(f"Among the numbers or dates in {name_list(stray)} there are words: {name_list(words)}."),
            icon=":material/warning:",
        )
        if st.button("These words mean missing"):
            space.change(missing_markers=(*space.settings.missing_markers, *words))
            st.rerun()

with st.container(border=True):
    st.markdown("**What will researchers study?** Optional: this tests usefulness, and changes no attack.")
    kinds = {"outcome": None, "survival_time": "number", "survival_event": "category"}
    for place, (name, kind) in zip(st.columns(3), kinds.items(), strict=True):
        with place:
            fields.setting(name, setup.clinical_names(space, kind))

show_editor(space)
with st.expander("Change many columns at once", icon=":material/checklist:"):
    show_bulk_editor(space)

quasi_identifiers, sensitive = setup.disclosure(space)
with st.expander("What outsiders could know, and what is sensitive", icon=":material/lock:"):
    left, right = st.columns(2, gap="large")
    with left:
        fields.setting("quasi_identifiers", suggested=quasi_identifiers)
    with right:
        fields.setting("sensitive", suggested=sensitive)
with st.expander("Missing values and dates", icon=":material/event:"):
    left, right = st.columns(2, gap="large")
    with left:
        fields.setting("missing_markers", words)
    with right:
        fields.setting("date_order")
show_matches(space)
show_settings_file(space)
