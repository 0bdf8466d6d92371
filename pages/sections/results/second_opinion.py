"""Anonymeter's second opinion, and the buttons that ask for it."""

import streamlit as st

from pages.server.runs import start_second_opinion
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets.draw import choose, needs_data, show
from pages.widgets.text import plain
from privacy_core.presentation.charts import opinion as figures
from privacy_core.second_opinion import why_absent


def show_second_opinion(results: Results) -> None:
    space, opinion = workspace(), results.assessment.second_opinion
    st.markdown(figures.ABOUT)
    if opinion:
        (st.warning if opinion.declined else st.caption)(plain(figures.scope(opinion)))
    done = opinion.mode if opinion and opinion.generators else None
    if absent := why_absent():
        if not opinion:
            st.info(plain(absent), icon=":material/info:")
    elif space.is_asking_anonymeter:
        st.info("Anonymeter is at work. Its results will appear here.", icon=":material/hourglass_top:")
    elif results.run and done != "full":
        with st.container(horizontal=True, vertical_alignment="center"):
            if done is None:
                st.button("Run it on a slice", on_click=start_second_opinion, args=(space, "slice"))
            st.button("Run the full protocol", on_click=start_second_opinion, args=(space, "full"))
            st.caption("The full protocol can take many minutes for each generator. You can cancel it.")
    elif done is None:
        needs_data("Running Anonymeter")
    if opinion and done:
        show(figures.agreement(results.assessment, opinion), figures.tally(opinion))
        st.subheader("Attack by attack", anchor=False)
        name = choose("Generator", [each.name for each in opinion.generators], "opinion on")
        show(figures.comparisons(opinion, name))
