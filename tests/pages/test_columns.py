"""The Columns page, run without a browser."""

import json

import numpy as np
import pandas as pd
import pytest

from pages.sections.columns import tags
from pages.server import setup
from pages.server.arrivals import drop
from pages.server.checks import checked
from pages.server.workspace import Workspace
from privacy_core import InputError
from privacy_core.assessment.storage import settings_from_json, settings_to_json
from privacy_core.names.attacks import ATTACK_NAMES
from privacy_core.study import preview
from tests.browser.driver import ROOT
from tests.pages.cohorts import loaded, patients
from tests.pages.test_screens import assessed, labelled, page


def with_mutations(seed):
    hits = np.random.default_rng(seed).random((40, 30)) < 0.1
    return pd.concat([patients(seed), pd.DataFrame(hits.astype(int)).add_prefix("MUT_G")], axis=1)


def counts(screen):
    return {metric.label: metric.value for metric in screen.metric}


def layers(space):
    return {layer.name: len(layer.places) for layer in checked(space).result().study.layers}


def test_the_attacker_s_columns_are_chosen_for_a_table_without_genes(space):
    loaded(space, patients(0, genes=0), patients(0, genes=0).drop(columns="patient_id"))
    page("columns").multiselect("setting_known_columns").set_value(["age", "sex"]).run()
    (guess,) = [each for each in assessed(space).generators[0].results if each.attack == "inference"]
    assert guess.secret == "relapse" and guess.success.value > 0.8


def test_a_renamed_column_can_be_matched(space):
    loaded(space, release=patients(1).rename(columns={"age": "years", "sex": "SEX"}))
    screen = page("columns")
    assert any("1 name matched loosely, 1 not matched" in getattr(each, "label", "") for each in screen.main)
    labelled(screen.selectbox, "Read the column").set_value("years")
    labelled(screen.selectbox, "as the cohort's").set_value("age").run()
    labelled(screen.button, "Match").click().run()
    assert setup.comparisons(space)["ctgan_0.csv"].loose == {"SEX": "sex", "years": "age"}


def test_stray_words_are_offered_as_missing(space):
    cohort = patients(0).astype({"age": object})
    cohort.loc[3, "age"] = "unknown"
    loaded(space, cohort)
    screen = labelled(page("columns").button, "These words mean missing").click().run()
    assert space.settings.missing_markers == ("unknown",) and not screen.warning


@pytest.mark.parametrize(
    ("way", "label", "typed", "picked"),
    [
        ("Range", "From the column", "GENE58", ["GENE58", "GENE59"]),
        ("Pattern", "Names like", "gene?9", ["GENE19", "GENE29", "GENE39", "GENE49", "GENE59"]),
        ("List", "Names", "age\nGENE2, nonesuch", ["age", "GENE2"]),
    ],
)
def test_columns_are_tagged_in_bulk(space, way, label, typed, picked):
    loaded(space)
    screen = labelled(page("columns").radio, "Pick columns by").set_value(way).run()
    labelled([*screen.text_input, *screen.text_area], label).set_value(typed)
    labelled(screen.selectbox, "New role").set_value("Ignore").run()
    labelled(screen.button, "Apply").click().run()
    assert list(setup.columns(space).query("role == 'ignore'").index) == picked


def test_a_wide_cohort_sends_the_browser_only_a_screenful(space):
    wide = patients(0, rows=12, genes=60_000)
    loaded(space, wide)
    screen = page("columns")
    labelled(screen.text_input, "Find a column").set_value("GENE").run()
    assert labelled(screen.metric, "Transcriptomic").value == "60,000"
    assert sum(each.proto.ByteSize() for each in screen.main if getattr(each, "proto", None)) < 100_000


def test_a_column_that_stops_being_clinical_leaves_the_settings_that_name_it():
    space = loaded()
    space.change(secrets=["age"], quasi_identifiers=["age", "sex"], outcome="age", bands={"age": 5})
    setup.tag(space, {"age": "ignore"}, {})
    assert checked(space).result().study.clinical_names == ("sex", "relapse")
    assert (space.settings.secrets, space.settings.quasi_identifiers) == (None, ("sex",))


def test_saved_settings_name_every_role_and_repeat_the_run():
    space = loaded()
    saved = settings_from_json(settings_to_json(setup.complete_settings(space)))
    assert list(saved.roles) == list(patients(0).columns)
    first = assessed(space)
    assert not space.is_stale
    space.change(**dict(saved))
    assert assessed(space).generators == first.generators
    space.change(seed=1)
    assert space.is_stale


def test_suggested_layers_are_shown_and_a_tagged_one_reaches_the_study(space):
    screen = loaded(space, with_mutations(0), with_mutations(1)) and page("columns")
    assert counts(screen) == {
        "Clinical": "3",
        "Transcriptomic": "60",
        "Mutations": "30",
        "Identifier": "1",
        "Ignore": "0",
    }
    labelled(screen.radio, "Pick columns by").set_value("Pattern").run()
    labelled(screen.text_input, "Names like").set_value("GENE5?")
    labelled(screen.selectbox, "New role").set_value("Proteins").run()
    labelled(screen.button, "Apply").click().run()
    assert layers(space) == {"expression": 50, "proteins": 10, "mutations": 30}
    labelled(screen.button, "Back to the suggestions").click().run()
    assert layers(space) == {"expression": 60, "mutations": 30}


def test_a_column_moves_between_layers_and_roles_and_a_layer_takes_any_name():
    space = loaded()
    tags.save(space, {"GENE1": " Lipids ", "GENE2": "Lipids", "age": "mutations"}, {})
    tags.save(space, {"GENE2": "lipids", "GENE3": "lipids", "age": "clinical"}, {})
    tags.save(space, {"GENE1": "Transcriptomic"}, {})
    assert layers(space) == {"expression": 58, "Lipids": 2}
    assert "age" in checked(space).result().study.clinical_names


def test_a_layer_of_columns_that_are_gone_is_named_and_can_be_dropped(space):
    loaded(space).change(layers={"mutations": ["MUT_*"]})
    assert page("data")
    screen = page("columns")
    assert "MUT" in screen.error[0].value
    assert not labelled(screen.button, "Use the suggested layers").click().run().error


def test_roles_are_worked_out_once_for_a_change(space, monkeypatch):
    screen, calls = loaded(space) and page("columns"), []
    assign = preview.assign_roles
    monkeypatch.setattr(preview, "assign_roles", lambda *given: calls.append(1) or assign(*given))
    space.change(quasi_identifiers=["sex"])
    screen.run()
    assert not calls
    tags.save(space, {"age": "Ignore"}, {})
    screen.run()
    assert len(calls) == 1


def test_settings_that_fit_in_part_are_loaded_and_say_so_and_another_cohort_s_are_refused():
    space = loaded()
    before, foreign = space.settings, {"patient_id": "identifier", "stage": "clinical"}
    with pytest.raises(InputError, match="another cohort"):
        setup.load_settings(space, json.dumps({"roles": foreign, "seed": 3}).encode())
    assert space.settings == before
    setup.load_settings(space, json.dumps({"roles": foreign | {"age": "ignore"}}).encode())
    assert "lacks 1 of the 2 columns" in space.notice.message and space.settings.roles["age"] == "ignore"


def test_another_outcome_is_measured_without_a_new_run_or_attempt(space):
    first = assessed(loaded(space))
    labelled(page("columns").selectbox, "Outcome to predict").set_value(3).run()
    now = space.results.assessment
    assert now.settings.outcome == "relapse" and now.generators != first.generators
    assert (now.attempts, now.created_at) == (first.attempts, first.created_at)
    assert not space.earlier and not space.is_stale


def test_a_settings_file_with_a_column_in_both_lists_is_mended_and_says_so():
    space = loaded()
    setup.load_settings(space, b'{"quasi_identifiers": ["age", "sex"], "sensitive": ["sex", "relapse"]}')
    assert checked(space).result().study.releases and "sex left" in space.notice.message


def test_the_settings_of_an_old_result_choose_today_s_attacks():
    saved = [path.read_bytes() for path in (ROOT / "tests" / "assessment" / "saved").rglob("*.json")]
    results = [content for content in saved if "generators" in json.loads(content)]
    assert results
    for content in results:
        space = Workspace()
        space.change(attacks=["membership"])
        drop(space, "cohort", [("result.json", content)])
        assert space.settings.attacks == ATTACK_NAMES


def test_the_table_describes_the_columns_that_are_found_and_may_be_empty(space):
    loaded(space, patients(0).assign(sex=["F", None] * 20))
    screen = labelled(page("columns").text_input, "Find a column").set_value("sex").run()
    assert screen.dataframe[0].value.to_numpy().tolist() == [["sex", "Clinical", "Category", "F", 50]]
    screen = labelled(screen.text_input, "Find a column").set_value("nonesuch").run()
    assert not screen.exception and screen.dataframe[0].value.empty
