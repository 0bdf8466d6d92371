import streamlit as st

from pages.sections.report import decision, documents, form
from pages.widgets.draw import open_page

results = open_page("Report", "Take one file to the ethics committee.")
left, right = st.columns([3, 2], gap="large")
with left:
    form.ask_context(results.assessment)
with right:
    generator = documents.offer_documents(results.assessment)
    documents.offer_files(results)
decision.record_decision(results.assessment, generator)
decision.check_outgoing_file(results.assessment)
decision.show_attempts(results.assessment)
