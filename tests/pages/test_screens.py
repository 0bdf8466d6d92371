"""The settings on the Columns and Attacks pages, run without a browser."""

import gc
import re
import weakref

import pytest
from streamlit.testing.v1 import AppTest

from pages.server import visitors
from pages.server.arrivals import drop
from pages.server.runs import start_assessment
from pages.widgets.text import plain
from privacy_core import memory
from privacy_core.attacks.registry import METHODS
from privacy_core.settings import QUICK, Budget, Settings
from tests.browser.driver import PATIENCE, ROOT, wait_until
from tests.pages.cohorts import csv, loaded, patients

SHARES = "Shares of the genes that the attacker holds (%)"


def page(name):
    screen = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=PATIENCE).run()
    assert not screen.exception
    return screen


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def assessed(space):
    start_assessment(space)
    wait_until(lambda: not space.is_busy, "the run ends")
    assert space.job.error is None
    return space.results.assessment


def test_every_setting_has_a_widget(space):
    loaded(space, patients(0, genes=0), patients(1, genes=0))
    keys = {getattr(element, "key", None) for name in ("columns", "attacks") for element in page(name).main}
    with_their_own_editor = {"roles", "kinds", "reading", "column_matches", "gene_sets", "bands", "budgets"}
    with_their_own_editor |= {"layers", "survival_time", "survival_event", "contrast"}
    keys.add("setting_gene_counts")  # for programs and settings files only
    assert {name for name in Settings.model_fields if f"setting_{name}" not in keys} == with_their_own_editor


def test_widgets_write_to_the_settings(space):
    loaded(space)
    screen = page("attacks")
    screen.text_input("setting_proportions").set_value("100%; 10").run()
    screen.number_input("setting_confidence").set_value(99.9).run()
    screen.selectbox("setting_inference_model").set_value(1).run()
    screen.text_input("band_age").set_value("10").run()
    screen.text_input("budget_epsilon_ctgan").set_value("2").run()
    screen.number_input("budget_delta_ctgan").set_value(1e-9).run()
    labelled(screen.text_area, "Genes").set_value("GENE1, GENE2")
    labelled(screen.button, "Add panel").click().run()
    expected = {
        "proportions": (0.1, 1.0),
        "confidence": 0.999,
        "inference_model": "linear",
        "bands": {"age": 10},
        "budgets": {"ctgan": Budget(epsilon=2, delta=1e-9)},
        "gene_sets": {"Panel 1": ("GENE1", "GENE2")},
    }
    assert {name: getattr(space.settings, name) for name in expected} == expected


@pytest.mark.parametrize("typed", ["150", "half", ""])
def test_a_value_out_of_bounds_is_refused_and_the_old_one_shown_again(space, typed):
    loaded(space)
    screen = page("attacks").text_input("setting_proportions").set_value(typed).run()
    assert screen.toast and labelled(screen.text_input, SHARES).value == "100"


def test_presets_set_the_effort_and_leave_the_rest(space):
    loaded(space).change(seed=7)
    screen = page("attacks")
    assert screen.radio("preset").value == "Custom"
    screen.radio("preset").set_value("Quick").run()
    assert space.settings == Settings(seed=7, **QUICK)
    screen.radio("preset").set_value("Full").run()
    assert space.settings == Settings(seed=7)


def test_a_method_that_the_settings_leave_out_is_named(space):
    known_then = list(METHODS)[:-1]
    loaded(space).change(membership_methods=known_then, seed=7)
    screen = page("attacks")
    assert plain(list(METHODS.values())[-1].title) in screen.warning[0].value
    labelled(screen.button, "Use every attack and method").click().run()
    assert (space.settings.membership_methods, space.settings.seed) == (tuple(METHODS), 7)
    assert not screen.warning


def test_a_run_that_does_not_fit_is_refused_with_both_figures(space, monkeypatch):
    loaded(space)
    assert not labelled(page("attacks").button, "Run the attacks").disabled
    monkeypatch.setattr(memory, "free_bytes", lambda: 90e6)
    screen = page("attacks")
    assert re.search(r"needs about \d+ MB of memory.* 90 MB is free", screen.error[0].value)
    assert labelled(screen.button, "Run the attacks").disabled


def test_only_a_long_run_has_its_time_announced(space):
    loaded(space)
    assert not page("attacks").info
    space.change(predicates=1_000_000)
    drop(space, "release", [csv(f"gan_{seed}.csv", patients(seed)) for seed in range(2, 30)])
    assert re.search(r"roughly \d+ minutes?", page("attacks").info[0].value)


def test_an_idle_visitor_s_tables_are_freed_even_if_a_page_still_holds_the_workspace(space, monkeypatch):
    assessed(loaded(space))
    screen = page("columns")
    held = [weakref.ref(space.table("cohort").frame), weakref.ref(space.results.run.study)]
    visitors.forget_idle_visitors()
    assert all(each() is not None for each in held)
    monkeypatch.setattr(visitors, "IDLE_MINUTES", -1)
    visitors.forget_idle_visitors()
    gc.collect()
    assert screen.metric and all(each() is None for each in held)
