import streamlit as st

from pages.sections.attacks.advanced import show_settings_file
from pages.sections.columns.tagging import show_bulk_editor, show_editor
from pages.sections.columns.tags import origin_of_tags, show_counts, show_guesses
from pages.server import setup
from pages.server.visitors import workspace
from pages.widgets import fields
from pages.widgets.common import go_button, heading
from pages.widgets.guards import point_to
from pages.widgets.matches import show_matches
from pages.widgets.text import plain
from privacy_core.errors import name_list

RESEARCH = (
    ("outcome", "Outcome", "What they would predict, such as a relapse.", None),
    ("survival_time", "Follow-up time", "For survival: days, months or years.", "number"),
    ("survival_event", "Event", "For survival: such as dead or alive.", "category"),
)

space = workspace()
heading("Columns")
if space.table("cohort") is None:
    point_to("pages/data.py", "Go to Data", setup.missing_step(space) or "")
with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(plain(origin_of_tags(space)), width="stretch")
    go_button("Next: choose the attacks", "pages/attacks.py")

show_counts(space)
show_guesses(space)

clinical = setup.clinical_names(space)
with st.container():
    if not setup.has_genes(space) or space.settings.known_columns:
        with st.container(border=True):
            fields.some_columns(
                "known_columns",
                "What the attacker already knows",
                "With no genes to go on, an attacker starts from these columns and tries to learn the others.",
                clinical,
                placeholder="Choose columns, such as age and sex",
            )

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
    for place, (name, label, explanation, kind) in zip(st.columns(3), RESEARCH, strict=True):
        with place:
            offered = {None: "None"} | {each: each for each in setup.clinical_names(space, kind)}
            fields.one_of(name, label, explanation, offered)

show_editor(space)
with st.expander("Change many columns at once", icon=":material/checklist:"):
    show_bulk_editor(space)

quasi_identifiers, sensitive = setup.disclosure(space)
with st.expander("What outsiders could know, and what is sensitive", icon=":material/lock:"):
    left, right = st.columns(2, gap="large")
    with left:
        fields.some_columns(
            "quasi_identifiers",
            "Outsiders could know (quasi-identifiers)",
            "Facts that a neighbour or a register has, such as age and sex. Used on the Privacy models page.",
            clinical,
            suggested=quasi_identifiers,
        )
    with right:
        fields.some_columns(
            "sensitive",
            "Sensitive",
            "Facts that a patient would mind being revealed, such as a diagnosis or a relapse.",
            clinical,
            suggested=sensitive,
        )
with st.expander("Missing values and dates", icon=":material/event:"):
    left, right = st.columns(2, gap="large")
    with left:
        fields.words(
            "missing_markers",
            "More words that mean missing",
            "Blanks, NA and their like already do. These count as missing in every table too.",
            words,
        )
    with right:
        fields.one_of(
            "date_order",
            "Date order",
            "How to read a date such as 03/04/2020 where the column does not settle it.",
            {None: "Work it out", "day_first": "Day first: 3 April", "month_first": "Month first: 4 March"},
        )
show_matches(space)
show_settings_file(space)
