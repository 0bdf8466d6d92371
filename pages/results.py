"""The fourth step: the verdicts, what they rest on, the risk charts and Anonymeter's second opinion."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.server.runs import start_second_opinion
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets.common import go_button, inform, link, row, warn
from pages.widgets.draw import (
    choose,
    html,
    needs_data,
    open_page,
    open_report,
    plot,
    preselect,
    sections,
    show,
    switch,
)
from pages.widgets.text import bullets, plain
from privacy_core.assessment.history import picking_caution
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.charts import breakdowns, curves, second_opinion
from privacy_core.presentation.charts.exhibits import View
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.presentation.wording import verdicts, words
from privacy_core.presentation.wording.remedies import changes_for_maker
from privacy_core.second_opinion.internals import why_absent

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
_STRONGEST = "Strongest for each"
_PROFILES = {False: "Exact", True: "Re-measured"}


def main() -> None:
    results = open_page("Results", style=STYLE)
    assessment = results.assessment

    show_verdicts(assessment)
    if not verdicts.ranked(assessment):
        show_circumstances(results)
        st.stop()
    said = " ".join(tier.remark for tier in verdicts.tiers(assessment))
    for alert in _alerts(assessment):
        if alert not in said:
            warn(alert)
    warnings = _warnings(assessment)
    findings = f"Findings, and {counted(len(warnings), 'warning') if warnings else 'what to change'}"
    with st.container(key="evidence"):
        sections(
            "results",
            {
                "Risk chart": lambda: show_risk_chart(assessment),
                findings: lambda: show_findings(results, warnings),
                "Every attack": lambda: show_every_attack(assessment),
                "Anonymeter's second opinion": lambda: show_second_opinion(results),
            },
        )
    show_circumstances(results)
    go_button("Choose a release", "pages/compare.py")


def show_verdicts(assessment: Assessment) -> None:
    with st.container(key="verdicts", gap="xxsmall"):
        html("title", assessment)
        if verdicts.ranked(assessment):
            with row(key="headings", wrap=False):
                html("standing_headings", assessment)
                st.space(_LINK_WIDTH)
        for place, tier in enumerate(verdicts.tiers(assessment)):
            first = tier.generators[0]
            with st.container(key=f"tier_{first.leak_kind or first.verdict} {place}", gap="xxsmall"):
                with row(wrap=False):
                    html("tier", tier)
                    if tier.needs_trials and _link("Trial runs", "trial runs"):
                        st.switch_page("pages/data.py")
                for generator in tier.generators:
                    with row(wrap=False):
                        html("standing", assessment, generator)
                        if _link("Report", f"report {generator.name}"):
                            open_report(generator)
        html("unmeasured", assessment)


def _link(label: str, key: str) -> bool:
    return st.button(label, key, type="tertiary", width=_LINK_WIDTH)


def show_findings(results: Results, warnings: list[str]) -> None:
    assessment = results.assessment
    if warnings:
        st.warning(bullets(warnings), icon=":material/warning:")
    for generator in verdicts.ranked(assessment):
        html("findings", assessment, generator, changes_for_maker(assessment, generator))
        is_exposing = results.run and generator.verdict == "leak" and generator.replicates
        if is_exposing and st.button(
            f"Patients exposed by {plain(generator.name)}", icon=":material/groups:", type="tertiary"
        ):
            preselect("patients of", generator.name)
            st.switch_page("pages/patients.py")
    if any(each.verdict == "leak" for each in assessment.generators):
        link("Make a protected release", "pages/protect.py", "shield")
    html("limits", assessment)


def show_circumstances(results: Results) -> None:
    assessment = results.assessment
    st.caption(
        plain(verdicts.scope(assessment)) + ("" if results.basis else " Reopened from a saved result.")
    )
    if unread := verdicts.unassessed(assessment):
        st.error(
            bullets(each.summary for each in unread),
            title="Not assessed, and not counted",
            icon=":material/error:",
        )
    if changed := changed_settings(assessment.settings):
        st.caption(f"**Settings that differ from their defaults:** {plain('. '.join(changed))}.")


def _alerts(assessment: Assessment) -> list[str]:
    """What must be read with the verdicts."""
    cohort = assessment.cohort
    is_missed = not cohort.holdout_usable and any(
        each.reference_kind == "peer" for each in assessment.generators
    )
    return [each for each in (is_missed and cohort.holdout_objection, picking_caution(assessment)) if each]


def _warnings(assessment: Assessment) -> list[str]:
    """Those that the page does not say elsewhere."""
    unread = (each.summary for each in verdicts.unassessed(assessment))
    said = {*_alerts(assessment), assessment.outdated, *unread}
    warnings = dict.fromkeys((assessment.cohort.holdout_objection, *assessment.warnings))
    return [warning for warning in warnings if warning and warning not in said]


def show_risk_chart(assessment: Assessment) -> None:
    """The risk curves, of the attack that found the leak until the visitor chooses another."""
    place = st.container(gap="xxsmall")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        leaks, leading = curves.attacks(assessment), curves.leading_attack(assessment)
        attack = choose(
            "Attack (● found a leak)",
            list(dict.fromkeys([leading, *leaks])),
            f"attack, led by {leading}",
            lambda attack: f"{words.attack_name(attack)} ●" if leaks[attack] else words.attack_name(attack),
        )
        with st.popover("More choices", icon=":material/tune:"):
            targets = curves.targets(assessment, attack)
            secret = choose("Secret", targets, f"secret of {attack}", lambda name: name or "The other genes")
            method = _choose_way(
                "Method", curves.methods(assessment, attack), attack, words.attack_name, attack
            )
            layer = _choose_way(
                "Layer", curves.layers(assessment, attack), attack, str, "All layers together"
            )
            view = View(assessment, switch("Show", words.MEASURES, "measure"))
            can_remeasure = any(
                each.attack == attack for one in assessment.generators for each in one.remeasured
            )
            remeasured = can_remeasure and switch("The attacker's values", _PROFILES, "remeasured")
    chart = curves.risk_chart(
        view, attack, None if remeasured else method, secret, layer, remeasured=remeasured
    )
    with place:
        html("lead", replace(chart, caption=""))
        if chart.figure:
            plot(chart.figure, chart.title)
            html("lead", replace(chart, title=""))
        html("notes", chart)


def _choose_way(
    label: str, ways: list[str], attack: str, name: Callable[[str], str], whole: str
) -> str | None:
    """A method or a layer, where there are several; None for the one that does best against each generator."""
    options = [None, *ways] if len(ways) > 1 else []
    return choose(
        label, options, f"{label} of {attack}", lambda way: _STRONGEST if way is None else name(way or whole)
    )


def show_every_attack(assessment: Assessment) -> None:
    sets = list(dict.fromkeys(found.name for each in assessment.generators for found in each.gene_sets))
    kinds = {"attacks": "Attacks", "secrets": "Secrets", "members": "Members found"}
    with st.container(horizontal=True, gap="medium"):
        kind = switch("By", (kinds | {"sets": "Gene sets"}) if sets else kinds, "every attack by")
        view = View(
            assessment, "success" if kind == "members" else switch("Cells show", words.MEASURES, "cells")
        )
        gene_set = choose("Gene set", sets, "gene set") if kind == "sets" else None
    charts = {"attacks": breakdowns.by_attack, "secrets": breakdowns.by_secret, "members": curves.roc}
    show(breakdowns.by_gene_set(view, gene_set) if gene_set else charts[kind](view))


def show_second_opinion(results: Results) -> None:
    space, found = workspace(), results.assessment.second_opinion
    st.markdown(second_opinion.ABOUT)
    if found:
        (st.warning if found.declined else st.caption)(plain(second_opinion.scope(found)))
    done = found.mode if found and found.generators else None
    if absent := why_absent():
        if not found:
            inform(absent)
    elif space.is_asking_anonymeter:
        inform("Anonymeter is at work. Its results will appear here.", "hourglass_top")
    elif results.run and done != "full":
        with row():
            if done is None:
                st.button("Run it on a slice", on_click=start_second_opinion, args=(space, "slice"))
            st.button("Run the full protocol", on_click=start_second_opinion, args=(space, "full"))
            st.caption("The full protocol can take many minutes for each generator. You can cancel it.")
    elif done is None:
        needs_data("Running Anonymeter")
    if found and done:
        show(second_opinion.tally(found))
        generator = choose("Generator", [each.name for each in found.generators], "opinion on")
        show(second_opinion.comparisons(found, generator))


main()
