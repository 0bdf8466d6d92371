from dataclasses import replace

import streamlit as st

from pages.sections.models import privacy_models
from pages.sections.models.what_if import show_what_if
from pages.widgets.draw import open_page, sections, show
from privacy_core.presentation.charts.models import GUIDE

results = open_page("Privacy models", "The formal checks that committees ask for by name.")


def show_anonymity() -> None:
    show_what_if(results)
    privacy_models.show_releases(results.assessment)


sections(
    "models",
    {
        "k-anonymity, l-diversity and t-closeness": show_anonymity,
        "Removing names is not enough": lambda: privacy_models.show_lookalikes(results),
        "Differential privacy": lambda: privacy_models.show_budgets(results),
    },
)
with st.expander(GUIDE.title, icon=":material/help:"):
    show(replace(GUIDE, title=""))
