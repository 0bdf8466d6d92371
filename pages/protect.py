import streamlit as st

from pages.sections.protect.budget import show_budget
from pages.sections.protect.domain import show_domain
from pages.sections.protect.releases import cohort_entries, show_ledger, show_made
from pages.server.visitors import workspace
from pages.widgets.common import heading, point_to
from privacy_core.errors import InputError

space = workspace()
heading(
    "Protect",
    "Make a release whose privacy is proven (differential privacy), from a few clinical columns and a panel of genes.",
)
if not space.of("cohort"):
    point_to("Data", "Start by adding the real cohort.")
try:
    cohort_entries(space)
except InputError as error:
    point_to("Data", str(error))

with st.container():
    show_made(space)
columns, budget = st.columns([3, 2], gap="medium")
with columns:
    with st.container(border=True):
        show_domain(space)
    with st.container(border=True):
        show_ledger(space)
with budget, st.container(border=True):
    show_budget(space)
