"""The Results page's charts, and Anonymeter's second opinion."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.server.runs import start_second_opinion
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets.draw import choose, html, needs_data, plot, show, switch
from pages.widgets.text import plain
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import curves, grids, opinion
from privacy_core.presentation.charts.exhibits import View
from privacy_core.presentation.wording import words
from privacy_core.second_opinion import why_absent

_STRONGEST = "Strongest for each"
_PROFILES = {False: "Exact", True: "Re-measured"}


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
            method = _choose_way("Method", curves.methods(assessment, attack), attack, words.way_name, attack)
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
            html("lead", replace(chart, title="", caption=f"{chart.caption} {curves.how_to_read(view)}"))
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
    charts = {"attacks": grids.by_attack, "secrets": grids.by_secret, "members": curves.roc}
    show(grids.by_gene_set(view, gene_set) if gene_set else charts[kind](view))


def show_second_opinion(results: Results) -> None:
    space, found = workspace(), results.assessment.second_opinion
    st.markdown(opinion.ABOUT)
    if found:
        (st.warning if found.declined else st.caption)(plain(opinion.scope(found)))
    done = found.mode if found and found.generators else None
    if absent := why_absent():
        if not found:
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
    if found and done:
        show(opinion.tally(found))
        show(
            opinion.comparisons(
                found, choose("Generator", [each.name for each in found.generators], "opinion on")
            )
        )
