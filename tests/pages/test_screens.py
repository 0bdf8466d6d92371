"""The settings on the Columns and Attacks pages, run without a browser."""

import gc
import io
import re
import weakref
from dataclasses import replace
from functools import partial

import pandas as pd
from streamlit.testing.v1 import AppTest

from pages.server import visitors
from pages.server.arrivals import drop
from pages.server.datasets import remove_files
from pages.server.jobs import ASSESSMENT
from pages.server.runs import start_assessment
from pages.server.workspace import Results
from pages.widgets.text import plain
from privacy_core import memory
from privacy_core.attacks.registry import METHODS
from privacy_core.settings import ABOUT, QUICK, TABS, Budget, Settings
from tests.browser.driver import PATIENCE, ROOT, wait_until
from tests.pages.cohorts import csv, loaded, patients


def page(name):
    screen = AppTest.from_file(ROOT / "pages" / f"{name}.py", default_timeout=PATIENCE).run()
    assert not screen.exception
    return screen


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def assessed(space):
    start_assessment(space)
    wait_until(lambda: not space.is_busy, "the run ends")
    assert space.jobs[ASSESSMENT].error is None
    return space.results.assessment


def captions(name):
    return " ".join(each.value for each in page(name).caption)


def test_only_a_result_from_a_file_is_called_reopened(space):
    assessment = assessed(loaded(space))
    space.edit_files(partial(remove_files, names=["real.csv"]))
    space.results = replace(space.results, basis=space.basis)  # AppTest cannot draw a stale result's link
    assert not space.results.run and "Reopened" not in captions("results")
    space.show(Results(assessment))
    assert "Reopened" in captions("results")


def test_a_cohort_s_unused_sheet_is_named_and_the_names_of_its_sheets_are_not(space):
    content = io.BytesIO()
    with pd.ExcelWriter(content) as book:
        patients(0).to_excel(book, sheet_name="Patients", index=False)
        pd.DataFrame({"note": ["Exported in May"]}).to_excel(book, sheet_name="Notes", index=False)
    drop(space, "cohort", [("real.xlsx", content.getvalue())])
    (unused,) = (each.value for each in page("data").caption if each.value.startswith("Not used"))
    assert "Notes" in unused and "names" not in unused


def test_the_demo_asks_before_it_replaces_files_that_wait(space):
    drop(space, "cohort", [csv("avatar.csv", patients(0)), csv("leukaemia.csv", patients(1))])
    screen = labelled(page("home").button, "Run the demo").click().run()
    assert labelled(screen.button, "Replace them") and len(space.waiting) == 2 and not space.datasets


def test_every_setting_is_asked_for_where_its_description_says(space):
    loaded(space, patients(0, genes=0), patients(1, genes=0))
    with_their_own_editor = {"roles", "kinds", "layers", "column_matches", "gene_sets", "budgets"}
    for name, places in (("columns", ["Columns"]), ("attacks", TABS)):
        keys = {getattr(element, "key", None) for element in page(name).main}
        drawn = {setting for setting in ABOUT if f"setting_{setting}" in keys}
        assert (
            drawn == {setting for setting in ABOUT if ABOUT[setting].place in places} - with_their_own_editor
        )


def test_every_setting_without_a_control_is_shown_when_changed_and_can_be_put_back(space):
    rare = {"confidence": 0.9, "gene_counts": False, "bands": {"age": 10}, "contrast": "sex", "predicates": 7}
    loaded(space).change(**rare)
    screen = page("attacks")
    assert plain("Widths of bands: age: 10") in [each.value for each in screen.caption]
    for name in rare:
        screen.button(f"put_back_{name}").click().run()
        assert getattr(space.settings, name) == getattr(Settings(), name)


def test_widgets_write_to_the_settings(space):
    loaded(space)
    screen = page("attacks")
    screen.pills("setting_proportions").set_value([1.0, 0.1]).run()
    screen.selectbox("setting_leak_tolerance").set_value(1).run()
    screen.multiselect("setting_secrets").set_value(["sex"]).run()
    screen.selectbox("setting_inference_model").set_value(1).run()
    screen.text_input("budget_epsilon_ctgan").set_value("2").run()
    labelled(screen.text_area, "Genes").set_value("GENE1, GENE2")
    labelled(screen.button, "Add panel").click().run()
    expected = {
        "proportions": (0.1, 1.0),
        "leak_tolerance": 0.01,
        "inference_model": "linear",
        "secrets": ("sex",),
        "budgets": {"ctgan": Budget(epsilon=2)},
        "gene_sets": {"Panel 1": ("GENE1", "GENE2")},
    }
    assert {name: getattr(space.settings, name) for name in expected} == expected


def test_a_value_out_of_bounds_is_refused_and_the_old_one_shown_again(space):
    loaded(space)
    screen = page("attacks").number_input("setting_seed").set_value(-1).run()
    assert screen.toast and labelled(screen.number_input, "Seed").value == 42


def test_presets_set_the_effort_and_leave_the_rest(space):
    loaded(space).change(seed=7, gene_counts=True)
    screen = page("attacks")
    assert screen.radio("preset").value == "Custom"
    screen.radio("preset").set_value("Quick").run()
    assert space.settings == Settings(seed=7, **QUICK)
    assert "Put back" not in [each.label for each in screen.button]
    screen.radio("preset").set_value("Full").run()
    assert space.settings == Settings(seed=7)


def test_a_method_that_the_settings_leave_out_is_named(space):
    known_then = list(METHODS)[:-1]
    loaded(space).change(membership_methods=known_then, seed=7)
    screen = page("attacks")
    assert plain(list(METHODS.values())[-1].title) in screen.warning[0].value
    screen.button("put_back_membership_methods").click().run()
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
