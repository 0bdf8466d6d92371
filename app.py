"""The dashboard's navigation. `streamlit run app.py` serves it."""

import streamlit as st
from starlette.middleware import Middleware
from starlette.routing import WebSocketRoute

from pages.server.gate import Gate
from pages.server.lifespan import lifespan
from pages.server.transfers import DownloadServer, UploadGuard
from pages.server.visitors import send_news
from pages.widgets.frame import ICON, LOGO, show_frame, show_unexpected_error


def main() -> None:
    st.set_page_config(page_icon=ICON, layout="wide", initial_sidebar_state=240)
    st.logo(LOGO, size="large", icon_image=ICON)
    page = st.navigation(
        {
            "": [
                st.Page("pages/home.py", title="Home", icon=":material/home:", default=True),
                st.Page("pages/story.py", title="The story", icon=":material/auto_stories:"),
            ],
            "Five steps": [
                st.Page("pages/data.py", title="Data", icon=":material/counter_1:"),
                st.Page("pages/columns.py", title="Columns", icon=":material/counter_2:"),
                st.Page("pages/attacks.py", title="Attacks", icon=":material/counter_3:"),
                st.Page("pages/results.py", title="Results", icon=":material/counter_4:"),
                st.Page("pages/report.py", title="Report and decision", icon=":material/counter_5:"),
            ],
            "Go further": [
                st.Page("pages/compare.py", title="Compare", icon=":material/compare_arrows:"),
                st.Page("pages/protect.py", title="Protect", icon=":material/shield:"),
                st.Page("pages/patients.py", title="Patients", icon=":material/groups:"),
                st.Page("pages/models.py", title="Privacy models", icon=":material/rule:"),
            ],
        },
        expanded=True,
    )
    st.set_page_config(page_title=f"{page.title} · Cohort Audit")
    show_frame()
    page.run()


# Given a script instead of a callable, Streamlit would open a deep link without this navigation.
app = st.App(
    main,
    routes=[WebSocketRoute("/{base:path}news", send_news)],
    middleware=[Middleware(Gate), Middleware(UploadGuard), Middleware(DownloadServer)],
    lifespan=lifespan,
    on_script_error=show_unexpected_error,
)
