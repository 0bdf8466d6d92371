"""Puts charts, tables and the shared HTML on a page, with the controls that choose what to look at."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from pages.server.setup import missing_step
from pages.server.visitors import workspace
from pages.server.workspace import Results
from pages.widgets import inputs
from pages.widgets.common import inform, point_to, warn
from pages.widgets.progress import show_job
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts.exhibits import Chart, Listing, Spec
from privacy_core.presentation.report.markup import asset, part
from privacy_core.presentation.wording import verdicts

# Done here and not in the figures, so that an exported image is dark on white under either theme.
_FOLLOW_THEME = """
.stPlotlyChart .main-svg { background: none !important; }
.stPlotlyChart :is(.cartesianlayer, .infolayer) text { fill: currentColor !important; }
.stPlotlyChart .modebar-group { background: none !important; }
.stPlotlyChart .modebar-btn path { fill: currentColor !important; }
"""


def open_page(title: str, lead: str = "", style: str = "") -> Results:
    """The visitor's results, under the page's title. Ends the page while they are awaited, or if there are none."""
    add_style(style)
    st.title(title, anchor=False)
    if lead:
        st.markdown(lead)
    space = workspace()
    if show_job():
        st.stop()
    if (results := space.results) is None:
        step = missing_step(space)
        point_to(
            "Data" if step else "Attacks", f"There are no results yet. {step or 'Run the attacks first.'}"
        )
    with st.container():
        if space.is_stale:
            st.warning(
                "The files or settings have changed since this run. Run the attacks again to catch up.",
                title="These results are out of date",
                icon=":material/history:",
            )
            st.page_link("pages/attacks.py", label="Go to Attacks", icon=":material/arrow_forward:")
    if results.assessment.outdated:
        warn(results.assessment.outdated)
    return results


def add_style(own: str = "") -> None:
    """The style of charts and tables, and a page's `own`."""
    st.html(f"<style>{asset('parts.css')}{_FOLLOW_THEME}{own}</style>")


def open_report(generator: Generator) -> None:
    """Goes to the Report page, on this generator's release."""
    preselect("report of", generator.name)
    st.switch_page("pages/report.py")


def html(macro: str, *arguments: Any) -> None:
    """Draws one macro of the report's parts.html, unless it comes out empty."""
    if markup := part(macro, *arguments).strip():
        st.html(markup)


def show(*exhibits: Chart | Listing, columns: int = 0) -> None:
    """Draws them side by side, each with its title and notes."""
    places = st.columns(columns or len(exhibits), gap="medium")
    for place, exhibit in enumerate(exhibits):
        with places[place], st.container(gap="xxsmall"):
            if isinstance(exhibit, Listing):
                html("table", exhibit)
                continue
            if exhibit.title or exhibit.caption:
                html("lead", exhibit)
            if exhibit.figure:
                plot(exhibit.figure, exhibit.title, (place, len(places)))
            html("notes", exhibit)


def show_in_pairs(exhibits: Sequence[Chart | Listing]) -> None:
    for start in range(0, len(exhibits), 2):
        show(*exhibits[start : start + 2], columns=2)


def plot(figure: Spec, title: str, place: object = None, **more: Any) -> None:
    """Draws the figure alone. `title` names its saved image."""
    from plotly.graph_objects import Figure

    file_name = "-".join(re.findall(r"\w+", title.lower()))[:80] or "chart"
    image = {"filename": file_name, "format": "png", "scale": 3}
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": image}
    # Plotly's checks would take most of a click's time; the tests make them instead.
    unchecked = Figure(figure, _validate=False)
    # Under one key, Streamlit would carry a chart's old layout over to another width.
    st.plotly_chart(unchecked, theme=None, config=config, key=f"chart {title} {place}", **more)


def _chosen(key: str, options: Sequence[Any]) -> Any:
    """What this browser tab is looking at. Streamlit itself forgets a widget that is not on the page."""
    chosen = st.session_state.get("choices", {}).get(key, options[0])
    return chosen if chosen in options else options[0]


def preselect(key: str, value: object) -> None:
    """Makes the choice with this `key` for a page that is about to open."""
    st.session_state.setdefault("choices", {})[key] = value


def _keep(key: str) -> None:
    preselect(key, st.session_state[key])


def sections(key: str, drawers: Mapping[str, Callable[[], None]]) -> None:
    """Tabs of which only the open one is drawn."""
    labels, key = list(drawers), f"tab of {key}"
    tabs = st.tabs(labels, default=_chosen(key, labels), key=key, on_change=partial(_keep, key))
    for tab, draw in zip(tabs, drawers.values(), strict=True):
        if tab.open:
            with tab:
                draw()


def fold(title: str, draw: Callable[[], None], icon: str) -> None:
    """An expander whose content is drawn only while it is open."""
    expander = st.expander(title, key=f"fold {title}", icon=f":material/{icon}:", on_change="rerun")
    if expander.open:
        with expander:
            draw()


def choose(
    label: str, options: Sequence[Any], key: str, names: Callable[[Any], str] = str, width: int = 300
) -> Any:
    """A select box, which shows users' names as they are; nothing where there is no choice."""
    if len(options) < 2:
        return next(iter(options), None)
    chosen, wordings = _chosen(key, options), {option: names(option) for option in options}
    inputs.select(label, wordings, chosen, partial(preselect, key), key=key, width=width)
    return chosen


def choose_generator(assessment: Assessment, key: str) -> Generator | None:
    """Of those that were attacked, the leakiest first. None if there is none."""
    generators = {each.name: each for each in reversed(verdicts.ranked(assessment)) if each.replicates}
    return generators.get(choose("Generator", list(generators), key))


def switch(label: str, options: Mapping[Any, str], key: str) -> Any:
    """Between a few choices in our own words. The first is the default."""
    return st.segmented_control(
        label,
        list(options),
        default=_chosen(key, list(options)),
        required=True,
        format_func=options.__getitem__,
        key=key,
        on_change=partial(_keep, key),
    )


def needs_data(what: str) -> None:
    inform(
        f"{what} needs the patient data, which these results do not hold: they were reopened, or their files "
        "were removed. Load the files and run the attacks again.",
        "lock",
    )
