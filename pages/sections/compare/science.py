"""What a researcher would check first: a column, survival, and the genes that differ between two groups."""

from contextlib import suppress

import streamlit as st

from pages.server import setup
from pages.server.workspace import Results, Workspace
from pages.widgets import fields
from pages.widgets.draw import choose, choose_generator, needs_data, show
from pages.widgets.rerun import offer_setting
from privacy_core.assessment.run import Run
from privacy_core.errors import InputError
from privacy_core.presentation.charts import science, science_on_screen, style
from privacy_core.usefulness.contrast import gene_effects
from privacy_core.usefulness.distribution import distribution
from privacy_core.usefulness.features import as_panel


def show_science(results: Results) -> None:
    with st.container():
        if results.run:
            _show_release(results.run)
        else:
            needs_data("Comparing a column")
    survival, contrast = science.survival(results.assessment), science.contrast(results.assessment)
    with st.container():
        for exhibits in filter(None, (survival, contrast)):
            show(*exhibits)
    offer_setting(
        results, "Check survival, or genes that differ", _choose_columns, unset=not (survival or contrast)
    )


def _show_release(run: Run) -> None:
    with st.container(horizontal=True, gap="medium"):
        chosen = choose_generator(run.assessment, "science_of")
        if chosen is None:
            return
        generator = chosen.name
        releases = {each.replicate: each for each in run.study.releases if each.generator == generator}
        replicate = choose("Release", list(releases), "science_release", lambda at: releases[at].label)
        declared = generator in run.assessment.settings.budgets
        study, release = as_panel(run.study, releases[replicate], declared=declared)
        column = choose("Column", [*study.clinical_names, *study.genes], "science_column")
    look = style.looks(run.assessment)[generator]
    charts = [science_on_screen.column_chart(distribution(study, release, column), generator, look)]
    settings = run.assessment.settings
    if settings.contrast:
        # The table below says why a release has no such chart.
        with suppress(InputError):
            effects = gene_effects(study, release, settings.contrast, settings.seed)
            charts.append(science_on_screen.effects_chart(effects, study.genes, generator, look))
    show(*charts)


def _choose_columns(space: Workspace) -> None:
    def offered(kind: str | None = None) -> dict[str | None, str]:
        return {None: "None"} | {name: name for name in setup.clinical_names(space, kind)}

    time, event, groups = st.columns(3)
    with time:
        fields.one_of("survival_time", "Follow-up time", "In days, months or years.", offered("number"))
    with event:
        fields.one_of("survival_event", "Event", "Such as 1 and 0, or dead and alive.", offered("category"))
    if setup.has_genes(space):
        with groups:
            fields.one_of(
                "contrast", "Groups to compare", "Its two commonest labels, or its two halves.", offered()
            )
