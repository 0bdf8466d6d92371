"""The verdicts at the top of Results: a card for each verdict and kind of leak, with what to do next."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.widgets.draw import html, open_report
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.wording import verdicts

# Close set, so that the chart is in view under five generators on a laptop. The headline stands for the title.
STYLE = """
[data-testid="stMainBlockContainer"] { padding-inline: 2rem; }
[data-testid="stApp"]:has(.st-key-verdicts):not(:has([data-testid="stSidebar"][data-collapsed="true"])) {
    [data-testid="stMainBlockContainer"] { padding-top: 1rem; }
    [data-testid="stHeader"] { background: none; }
    [data-testid="stHeader"], [data-testid="stHeader"] :not(button, button *) { pointer-events: none; }
    [data-testid="stHeader"] button { pointer-events: auto; }
    [data-testid="stElementContainer"]:has(h1) { position: absolute; clip-path: inset(50%); }
}
.st-key-verdicts { margin-bottom: -.8rem; }
.st-key-evidence [role="tabpanel"] { padding-top: 0; margin-top: -.3rem; }
.st-key-headings { padding: 0 .9rem 0 1.1rem; }
[class*="st-key-tier_"] { padding: .25rem .9rem .4rem .8rem; border-radius: .6rem; background: #848f9a14;
    border-left: .3rem solid var(--tone); }
[class*="st-key-tier_"] button { min-height: 1.5rem; color: color-mix(in srgb, #17838f 70%, currentColor); }
[class*="st-key-tier_"] button > div { justify-content: end; }
[class*="st-key-tier_"] button p { font-size: .9rem; }
[class*="st-key-tier_"] button p::after { content: " →" / ""; }
"""
_LINK_WIDTH = 92  # pixels


def show_verdicts(assessment: Assessment) -> None:
    with st.container(key="verdicts", gap="xxsmall"):
        html("title", assessment)
        if verdicts.ranked(assessment):
            with _line("headings"):
                html("standing_headings", assessment)
                st.space(_LINK_WIDTH)
        for place, tier in enumerate(verdicts.tiers(assessment)):
            first = tier.generators[0]
            with st.container(key=f"tier_{first.leak_kind or first.verdict} {place}", gap="xxsmall"):
                with _line():
                    html("tier", tier)
                    if tier.needs_trials and _link("Trial runs", "trial runs"):
                        st.switch_page("pages/data.py")
                for generator in tier.generators:
                    with _line():
                        html("standing", assessment, generator)
                        if _link("Report", f"report {generator.name}"):
                            open_report(generator)
        html("unmeasured", assessment)


def _line(key: str | None = None) -> DeltaGenerator:
    return st.container(key=key, horizontal=True, vertical_alignment="center", wrap=False)


def _link(label: str, key: str) -> bool:
    return st.button(label, key, type="tertiary", width=_LINK_WIDTH)
