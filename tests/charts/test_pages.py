"""Every tab of the result pages, run without a browser."""

import json
import re
from dataclasses import replace
from html import unescape

import pytest
from plotly.graph_objects import Figure
from streamlit.testing.v1 import AppTest

from pages.server import visitors
from pages.server.workspace import Results
from pages.widgets.text import plain
from privacy_core.assessment.facts import LayerFacts
from privacy_core.cli.summary import print_summary
from privacy_core.presentation.wording.summary import KEY
from tests.browser.driver import PATIENCE, ROOT
from tests.charts.names import COPY, FRESH

NO_REFERENCE = "(?i)(no|without a) (usable )?holdout|held out|approximate|lower limit"


@pytest.fixture
def open_page(monkeypatch):
    monkeypatch.setattr(visitors, "_visits", {})
    monkeypatch.setattr(visitors, "_key", lambda: "key")
    space = visitors.workspace()

    def opened(name, run, tab=None, reopened=False, **choices):
        space.results = Results(run.assessment, None if reopened else run, space.basis)
        screen = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=PATIENCE)
        choices = {key.replace("_", " "): value for key, value in choices.items()}
        screen.session_state["choices"] = choices | {f"tab of {name}": tab}
        for title in ("What a researcher would find", "Map of patients (confidential)", "Head to head"):
            screen.session_state[f"fold {title}"] = True
        assert not screen.run().exception
        return screen

    return opened


def markup(screen):
    return "".join(
        each.proto.body for each in screen.get("html") if not each.proto.body.startswith("<style>")
    )


def text(screen):
    return " ".join(unescape(re.sub("<[^>]*>", " ", markup(screen))).split())


def figures(screen):
    return [json.loads(each.proto.spec) for each in screen.get("plotly_chart")]


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label.startswith(label))


@pytest.mark.parametrize("name", ["results", "compare", "patients", "models"])
@pytest.mark.parametrize(
    ("kind", "reopened"),
    [("full", False), ("full", True), ("no genes", False), ("bare", False), ("trials", False)],
)
def test_every_tab_draws_and_names_stay_text(open_page, runs, name, kind, reopened):
    first = open_page(name, runs(kind), reopened=reopened)
    others = [open_page(name, runs(kind), tab.label, reopened) for tab in first.tabs[1:]]
    for place, screen in enumerate([first, *others]):
        assert not screen.tabs or [bool(tab.children) for tab in screen.tabs].index(True) == place
        drawn = figures(screen)
        assert not re.search("<(a|img|s)[ >]", markup(screen) + str(drawn))
        assert not re.search(r"\b(safe|anonymous|nan)\b", text(screen))
        if kind == "trials":
            said = text(screen).replace(KEY, "") + str(drawn) + str([each.value for each in screen.caption])
            assert not re.search(NO_REFERENCE, said)
        for figure in [] if reopened else drawn:
            Figure(figure)  # Plotly's checks, which the pages skip


def test_the_command_names_trial_runs_as_the_reference(runs, capsys):
    print_summary(runs("trials").assessment)
    said = capsys.readouterr().out
    assert "Trial runs are the reference" in said
    assert not re.search(NO_REFERENCE, said)


@pytest.mark.parametrize("kind", ["full", "no genes", "bare"])
@pytest.mark.parametrize("by", ["secrets", "members", "sets"])
def test_every_attack_can_be_seen_in_each_way(open_page, runs, kind, by):
    screen = open_page("results", runs(kind), "Every attack", every_attack_by=by)
    assert not re.search("<(a|img|s)[ >]", markup(screen) + str(figures(screen)))
    assert len(figures(screen)) == 1 or kind != "full"


def test_the_whole_product_has_at_most_ten_tabs(open_page, runs):
    sources = [path for path in (ROOT / "pages").rglob("*.py") if path.name != "attacks.py"]
    assert [path.name for path in sources if ".tabs(" in path.read_text()] == ["draw.py"]
    tabbed = [path for path in sources if re.search(r"(?<!def )\bsections\(", path.read_text())]
    assert sum(len(open_page(path.stem, runs("full")).tabs) for path in tabbed) <= 10


def test_an_unread_file_is_listed_apart_with_its_reason(open_page, runs):
    run = runs("bare")
    (refusal,) = run.study.refused
    screen = open_page("results", run)
    assert plain(refusal.message) in screen.error[0].value
    assert COPY not in text(screen)
    assert COPY not in text(open_page("compare", run)) + text(open_page("patients", run))


def test_a_reopened_result_says_what_needs_the_patient_data(open_page, runs):
    for name in ("patients", "models"):
        screen = open_page(name, runs("full"), reopened=True)
        assert "needs the patient data" in screen.info[0].value
        assert "P0-" not in text(screen)


def test_the_patients_page_lists_the_exposed_and_pairs_the_chosen_one(open_page, runs):
    run = runs("full")
    screen, exposed = open_page("patients", run), run.exposed_patients(COPY)
    assert "60 of 60 patients are exposed" in text(screen)
    assert re.findall(r"P0-\d+", text(screen))[:60] == list(exposed["Patient"])
    labelled(screen.selectbox, "Look at").set_value(7).run()
    age = run.study.real.clinical[run.study.clinical_names.index("age"), exposed.index[7]]
    assert re.search(f"age {age:g} (● )?{age:g} ", text(screen))
    assert "P0-" not in text(open_page("patients", run, patients_of=FRESH))


def test_the_what_if_widens_and_drops_columns(open_page, runs):
    run = runs("full")
    screen = open_page("models", run)
    assert "Smallest group (k) 1 " in text(screen)
    sexes = run.study.real.clinical[run.study.clinical_names.index("sex")]
    fewer = f"Smallest group (k) {min(sum(sexes == 0), sum(sexes == 1))} "
    assert fewer in text(labelled(screen.text_input, "Widen age").set_value("100").run())
    assert "To leave out for k = 20 0%" in text(screen)
    assert "To leave out for k = 50 100%" in text(labelled(screen.selectbox, "Who").set_value(2).run())
    assert "Smallest group (k) 60 " in text(
        labelled(screen.multiselect, "Outsiders").set_value(["age"]).run()
    )
    assert (
        "Choose at least one" in labelled(screen.multiselect, "Outsiders").set_value([]).run().info[0].value
    )


def test_the_controls_reach_the_chart(open_page, runs):
    screen = open_page("results", runs("full"), measure="excess")
    assert figures(screen)[0]["layout"]["yaxis"]["title"]["text"] == "Excess risk"
    assert "Layer" not in [box.label for box in screen.selectbox]
    attack = labelled(screen.selectbox, "Attack")
    attack.set_value(attack.options.index("Linkability ●")).run()
    assert "Linkability The attacker holds two parts" in text(screen)


def test_several_layers_bring_a_control_that_reaches_the_chart(open_page, runs):
    run = runs("full")
    copy = run.assessment.generator(COPY)
    within = tuple(each.model_copy(update={"layer": "mutations"}) for each in copy.pooled)
    layers = tuple(
        LayerFacts(name=name, kind="continuous", columns=30) for name in ("expression", "mutations")
    )
    changes = {
        "generators": (copy.model_copy(update={"pooled": copy.pooled + within}),),
        "cohort": run.assessment.cohort.model_copy(update={"layers": layers}),
    }
    screen = open_page("results", replace(run, assessment=run.assessment.model_copy(update=changes)))
    control = labelled(screen.selectbox, "Layer")
    assert control.options == ["Strongest for each", "All layers together", "mutations"]
    assert "in mutations</h3>" in markup(control.set_value(2).run())


def test_a_column_is_known_or_secret_and_never_both(open_page, runs):
    screen = open_page("models", runs("full"))
    labelled(screen.multiselect, "Sensitive").set_value(["sex"]).run()
    assert labelled(screen.multiselect, "Outsiders").value == ["age"]
