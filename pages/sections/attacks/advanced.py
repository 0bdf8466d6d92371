"""The settings that most stewards can leave alone, each explained in a sentence."""

from collections.abc import Mapping
from functools import partial

import streamlit as st

from pages.server import setup
from pages.server.workspace import DEFAULTS, Workspace
from pages.widgets import fields
from pages.widgets.common import download, uploader
from pages.widgets.declarations import show_bands, show_budgets, show_gene_sets
from pages.widgets.text import plain
from privacy_core.assessment.storage import settings_to_json
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.attacks.spec import Spec


def show_advanced_settings(space: Workspace) -> None:
    sections = {
        "Attacks": _attacks,
        "Inference": _inference,
        "Membership": _membership,
        "Verdict": _verdict,
        "Comparison": _comparison,
        "Privacy models": _privacy_models,
        "Differential privacy": show_budgets,
    }
    for tab, show in zip(st.tabs(list(sections)), sections.values(), strict=True):
        with tab:
            show(space)


def _titles(specs: Mapping[str, Spec]) -> dict[str, str]:
    return {name: spec.title for name, spec in specs.items()}


def _attacks(_: Workspace) -> None:
    fields.some_of(
        "attacks", "Attacks to run", "A leak can be ruled out only if all are run.", _titles(ATTACKS)
    )
    left, right = st.columns(2, gap="large")
    with left:
        fields.numbers(
            "proportions",
            "Shares of the genes that the attacker holds (%)",
            "These make the Privacy Score. The risk chart also tries 1, 3, 10, 30… genes.",
            scale=100,
        )
        fields.number(
            "neighbours",
            "Rows compared when linking",
            "A link counts if a patient's clinical record and genes share one of this "
            "many closest synthetic rows.",
        )
        fields.numbers(
            "widths",
            "Columns in a description",
            "Singling out by several columns is tried with each of these counts.",
        )
    with right:
        fields.number(
            "predicates",
            "Descriptions to try",
            "How many guesses the attacker makes at singling someone out.",
            1_000,
        )
        fields.number(
            "max_attempts",
            "Most attempts to find them",
            "The search for descriptions that fit exactly one synthetic row gives up after this many.",
            100_000,
        )


def _inference(space: Workspace) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        fields.some_columns(
            "secrets",
            "Secrets to guess",
            "The clinical columns that the attacker tries to work out.",
            [name for name in setup.clinical_names(space) if name not in space.settings.known_columns],
            placeholder="Every clinical column",
            empty=None,
        )
        fields.one_of(
            "inference_model",
            "Also train a model",
            "A second attacker learns from the whole release, instead of copying from its closest row.",
            {None: "No", "linear": "A linear model", "random_forest": "A random forest (slower)"},
        )
    with right:
        fields.percentage(
            "number_tolerance",
            "Leeway for numbers",
            "A guessed number is right if it is off by no more than this share of itself.",
        )
        fields.percentage(
            "date_tolerance",
            "Leeway for dates",
            "A guessed date is right within this share of the time that the cohort spans.",
        )


def _membership(_: Workspace) -> None:
    fields.some_of(
        "membership_methods",
        "Signs that a patient was in the cohort",
        "Each catches another kind of generator, so keep them all unless time is short.",
        _titles(METHODS),
    )
    with st.columns(2, gap="large")[0]:
        fields.percentage(
            "remeasure_noise",
            "Noise in a re-measured sample",
            "Tries a membership leak again with genes measured anew, with noise of this "
            "share of each gene's spread. "
            "It does not affect the verdict.",
        )


def _verdict(_: Workspace) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        fields.percentage(
            "leak_tolerance",
            "Tolerated excess risk",
            "An attack counts as a leak only if it does this much better on the cohort than on other people.",
        )
        fields.percentage("confidence", "Confidence", "How sure the range shown around each figure is.")
    with right:
        fields.one_of(
            "anonymeter",
            "Second opinion from Anonymeter",
            "An independent tool repeats the classic attacks while you read the results.",
            {"slice": "On a slice of the columns", "full": "On every column (can take hours)", "off": "No"},
        )
        fields.number(
            "seed", "Random seed", "The same files, settings and seed always give the same results."
        )


def _comparison(space: Workspace) -> None:
    clinical = setup.clinical_names(space)
    left, right = st.columns(2, gap="large")
    with left:
        fields.switch(
            "fidelity", "Measure usefulness", "How closely each release keeps the cohort's patterns."
        )
        fields.one_of(
            "outcome",
            "Outcome to predict",
            "Tests whether a model trained on a release predicts this as well as one "
            "trained on real patients.",
            {None: "None"} | {name: name for name in clinical},
        )
        fields.some_columns(
            "subgroups",
            "Subgroups",
            "Shows the risk apart for each group in these columns, since rare groups are often worse off.",
            clinical,
        )
    with right:
        show_gene_sets(space)


def _privacy_models(space: Workspace) -> None:
    left, right = st.columns(2, gap="large")
    with left:
        fields.switch(
            "privacy_models",
            "Compute the privacy models",
            "k-anonymity and its kin, which committees often ask for.",
        )
        fields.one_of(
            "audience",
            "Who will receive the data",
            "Sets the customary group size (k) that the cohort is held against.",
            {"internal": "Colleagues in-house", "partner": "Partners under contract", "public": "The public"},
        )
        show_bands(space)
    with right:
        fields.number(
            "recursive_c",
            "Dominance limit (c)",
            "In recursive l-diversity, a group's commonest secret must be under this "
            "many times as frequent as "
            "its rarer ones together.",
        )
        fields.percentage(
            "wrong_facts",
            "Facts the attacker has wrong",
            "The scoreboard attacker's knowledge is mistaken this often.",
        )
        fields.percentage(
            "scoreboard_similarity",
            "Likeness that counts as found",
            "The scoreboard attacker wins if the row they pick is more like the patient than this.",
        )


def show_settings_file(space: Workspace) -> None:
    # Opening it takes a click, by which a value just typed has reached the settings that are saved.
    with st.popover("Save or load settings and roles", icon=":material/save:"), st.container(width=380):
        st.caption("One file holds every setting and column role. The command line takes it too.")
        with st.container(horizontal=True):
            download(
                "Save settings",
                lambda: settings_to_json(setup.complete_settings(space)),
                "settings.json",
                "application/json",
            )
            if st.button("Reset all settings", help="Column roles and the way files are read go back too."):
                space.change(**dict(DEFAULTS))
                st.rerun()
        st.caption("Load a saved file in place of the present settings.")
        uploader("settings", "Settings file", partial(_load, space))


def _load(space: Workspace, files: list[tuple[str, bytes]]) -> None:
    st.toast(plain(setup.load_settings(space, files[0][1])), icon=":material/check_circle:")
