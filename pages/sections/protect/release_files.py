"""The third step: each protected release with its certificate, and the way to its audit."""

from dataclasses import dataclass, field
from functools import partial

import streamlit as st

from pages.sections.protect.ledger import cohort_entries
from pages.server import spending
from pages.server.arrivals import add_release
from pages.server.workspace import Workspace
from pages.widgets.common import download, warn
from pages.widgets.rerun import run_button
from pages.widgets.text import bullets, plain
from privacy_core.errors import counted
from privacy_core.protect.certificate import CERTIFICATE_ENDING
from privacy_core.protect.release import Protected


@dataclass
class _Drawn:
    """The files of one model."""

    number: int
    files: list[Protected]

    @property
    def generator(self) -> str:
        return f"Protected {self.number} (ε = {self.files[0].certificate.epsilon:g})"

    def file_name(self, place: int) -> str:
        return f"protected_{self.number}{f'_more_{place}' if place else ''}.csv"


@dataclass
class _Made:
    models: list[_Drawn] = field(default_factory=list)


def keep(space: Workspace, made: Protected) -> None:
    models = space.state(_Made).models
    models.append(_Drawn(len(models) + 1, [made]))


def show_made(space: Workspace) -> None:
    own = {each.terms.model for each in cohort_entries(space)}
    for model in reversed(
        [each for each in space.state(_Made).models if each.files[0].certificate.model in own]
    ):
        with st.container(border=True):
            _show_model(space, model)


def _show_model(space: Workspace, model: _Drawn) -> None:
    first = model.files[0]
    certificate = first.certificate
    st.subheader(plain(f"{model.generator} is ready"), anchor=False)
    for warning in first.warnings:
        warn(warning)
    for place, file in enumerate(model.files):
        name = model.file_name(place)
        with st.container(horizontal=True, vertical_alignment="center"):
            size = f"{counted(len(file.table), 'row')}, {counted(len(certificate.domain), 'column')}"
            st.markdown(f"**{plain(name)}** · {plain(size)}")
            download("Download the release", file.csv, name, "text/csv", key=f"release {name}")
            download(
                "Download its certificate",
                file.certificate.to_json(),
                name + CERTIFICATE_ENDING,
                "application/json",
                key=f"certificate {name}",
            )
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(width="content"):
            run_button(
                "Audit it",
                then="pages/results.py",
                icon=":material/play_arrow:",
                key=f"audit {model.number}",
                on_click=partial(_add_to_releases, space, model),
            )
        st.button(
            "Draw more rows, at no cost",
            key=f"more {model.number}",
            on_click=partial(_draw_more, model),
        )
        with st.popover("What the certificate covers", key=f"covers {model.number}"):
            budget = f"ε = {certificate.epsilon:g} and δ = {certificate.delta:g}"
            st.markdown(plain(f"{budget} for each {certificate.unit}, by {certificate.library}."))
            st.markdown(f"**It assumes**\n{bullets(certificate.assumes)}")
            st.markdown(f"**It does not cover**\n{bullets(certificate.not_covered)}")


def _draw_more(model: _Drawn) -> None:
    model.files.append(model.files[0].more(len(model.files[0].table)))


def _add_to_releases(space: Workspace, model: _Drawn) -> None:
    loaded = {file.sha256 for each in space.of("release") if each.table for file in each.table.files}
    for place, file in enumerate(model.files):
        if file.certificate.sha256 not in loaded:
            add_release(space, model.generator, model.file_name(place), file.csv)
        spending.add_certificate(space, file.certificate)
