import streamlit as st

from pages.sections.report import decision, documents, form
from pages.widgets.draw import open_page

results = open_page(
    "Report and decision", "Take one file to the ethics committee, and record what it decides."
)
left, right = st.columns([3, 2], gap="large")
with right:
    generator = documents.offer_documents(results.assessment)
    documents.offer_files(results)
with left:
    form.ask_context(results.assessment, generator)
left, right = st.columns([3, 2], gap="large")
with left:
    decision.record_decision(results.assessment, generator)
with right:
    decision.check_outgoing_file(results.assessment)
decision.show_attempts(results.assessment, generator)
