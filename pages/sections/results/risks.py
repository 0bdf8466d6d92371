"""The Results page's charts."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from pages.server.workspace import Results
from pages.widgets.declarations import show_gene_sets
from pages.widgets.draw import choose, choose_image_format, html, plot, show, switch
from pages.widgets.rerun import offer_setting
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import curves, grids, membership
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.wording import words

_STRONGEST = "Strongest for each"
_PROFILES = {False: "Exact", True: "Re-measured"}


def show_risk_chart(assessment: Assessment) -> None:
    """The risk curves, of the attack that found the leak until the visitor chooses another."""
    with st.container(gap="xsmall"):
        place = st.container(gap="xxsmall")
        with st.container(horizontal=True):
            attack = _choose_attack(assessment)
            targets = curves.targets(assessment, attack)
            secret = choose("Secret, most exposed first", targets, f"secret of {attack}", _target_name, 210)
            method = _choose_way("Method", curves.methods(assessment, attack), attack, words.way_name, attack)
            layers = curves.layers(assessment, attack)
            layer = _choose_way("Layer", layers, attack, str, "All layers together")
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
        choose_image_format()


def _target_name(secret: str | None) -> str:
    return secret or "The other genes"


def _choose_attack(assessment: Assessment) -> str:
    leaks, leading = curves.attacks(assessment), curves.leading_attack(assessment)
    return choose(
        "Attack (● found a leak)",
        list(dict.fromkeys([leading, *leaks])),
        f"attack, led by {leading}",
        lambda attack: words.attack_name(attack) + (" ●" if leaks[attack] else ""),
        width=270,
    )


def _choose_way(
    label: str, ways: list[str], attack: str, name: Callable[[str], str], plain: str
) -> str | None:
    """A method or a layer, where there are several; None for the one that does best against each generator."""
    if len(ways) < 2:
        return None
    key = f"{label} of {attack}"
    return choose(
        label, [None, *ways], key, lambda way: _STRONGEST if way is None else name(way or plain), width=220
    )


def show_every_attack(results: Results) -> None:
    assessment = results.assessment
    kinds = {"attacks": "Attacks", "secrets": "Secrets", "members": "Members found"}
    kinds |= {"sets": "Gene sets"} if assessment.cohort.genes else {}
    with st.container(horizontal=True, gap="medium"):
        kind = switch("By", kinds, "every attack by")
        view = View(
            assessment, switch("Cells show", words.MEASURES, "cells") if kind != "members" else "success"
        )
    if kind == "attacks":
        show(grids.by_attack(view))
    elif kind == "secrets":
        show(grids.by_secret(view))
    elif kind == "members":
        show(membership.roc(view), membership.recognised(assessment))
    else:
        _show_gene_sets(results, view)


def _show_gene_sets(results: Results, view: View) -> None:
    names = list(dict.fromkeys(found.name for each in view.generators for found in each.gene_sets))
    with st.container():
        if names:
            show(grids.by_gene_set(view, choose("Gene set", names, "gene set")))
        else:
            st.markdown("What could an attacker do with only a few genes, such as a commercial test's panel?")
    offer_setting(results, "Add gene sets", show_gene_sets, unset=not names)
