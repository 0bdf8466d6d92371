"""The verdicts at the top of Results: a card for each verdict and kind of leak, with what to do next."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from pages.sections.results.circumstances import pointer_below
from pages.server.workspace import Results
from pages.widgets.draw import html, preselect
from privacy_core.assessment.facts import Generator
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
.st-key-verdicts [data-testid="stCaptionContainer"] { padding-right: 2rem; }
.st-key-headings { padding: 0 .9rem 0 1.1rem; }
[class*="st-key-tier_"] { padding: .25rem .9rem .4rem .8rem; border-radius: .6rem; background: #848f9a14;
    border-left: .3rem solid var(--tone); }
[class*="st-key-tier_"] button { min-height: 1.5rem; color: color-mix(in srgb, #17838f 70%, currentColor); }
[class*="st-key-tier_"] button > div { justify-content: end; }
[class*="st-key-tier_"] button p { font-size: .9rem; }
[class*="st-key-tier_"] button p::after { content: " →" / ""; }
"""
_LINK_WIDTH = 120  # pixels


def show_verdicts(results: Results) -> None:
    assessment = results.assessment
    with st.container(key="verdicts", gap="xxsmall"):
        with _line():
            html("title", assessment)
            if below := pointer_below(assessment):
                st.caption(below, width="content")
        html("worst", assessment)
        if verdicts.ranked(assessment):
            with _line("headings"):
                html("standing_headings", assessment)
                if results.run:
                    st.space(_LINK_WIDTH)
        for place, tier in enumerate(verdicts.tiers(assessment)):
            _show_tier(results, tier, place)
        html("unmeasured", assessment)


def _show_tier(results: Results, tier: verdicts.Tier, place: int) -> None:
    first = tier.generators[0]
    with st.container(key=f"tier_{first.leak_kind or first.verdict} {place}", gap="xxsmall"):
        with _line():
            html("tier", tier)
            if first.verdict == "leak":
                _link("Protect", "pages/protect.py", f"protect {place}")
            elif first.verdict == "no_leak_found":
                _link("Report", "pages/report.py", f"report {place}")
        for generator in tier.generators:
            with _line():
                html("standing", results.assessment, generator)
                if results.run and generator.verdict == "leak" and generator.replicates:
                    _link("Exposed patients", "pages/patients.py", f"exposed {generator.rank}", generator)
                elif results.run:
                    st.space(_LINK_WIDTH)


def _line(key: str | None = None) -> DeltaGenerator:
    return st.container(key=key, horizontal=True, vertical_alignment="center", wrap=False)


def _link(label: str, page: str, key: str, generator: Generator | None = None) -> None:
    if st.button(label, key, type="tertiary", width=_LINK_WIDTH if generator else "content"):
        if generator:
            preselect("patients of", generator.name)
        st.switch_page(page)
