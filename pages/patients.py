from functools import partial

import streamlit as st

from pages.sections.patients import exposure
from pages.widgets.draw import choose_generator, html, open_page, sections

results = open_page(
    "Patients", style=".ca-table td { min-width: 6.6em; } .ca-table td:first-child { min-width: 9.5em; }"
)
st.warning(
    "**Confidential.** This page shows real patients. Keep it off the projector; the report leaves them out.",
    icon=":material/visibility_off:",
)
with st.container(horizontal=True, vertical_alignment="center", gap="medium", wrap=False):
    generator = choose_generator(results.assessment, "patients of")
    if generator is None:
        st.info("No release could be assessed. The Results page says why.", icon=":material/info:")
        st.stop()
    html("verdict", results.assessment, generator)
sections(
    "patients",
    {
        "Exposed patients": partial(exposure.show_patients, results, generator),
        "Groups and columns": partial(exposure.show_groups, results, generator),
    },
)
