"""What follows from the description of each setting."""

import json

from privacy_core.assessment.storage import settings_from_json
from privacy_core.names.attacks import ATTACK_NAMES, METHOD_NAMES
from privacy_core.presentation.report.settings import changed_settings
from privacy_core.settings import Settings, explanation, named_columns, without_columns
from tests.settings_page import EXAMPLE, PAGE, settings_page


def test_the_manual_s_page_is_up_to_date():
    assert PAGE.read_text(encoding="utf-8") == settings_page(), "Run: python -m tests.settings_page"


def test_the_page_explains_every_field_attack_and_method_and_its_example_loads():
    page = settings_page()
    assert [
        name for name in (*Settings.model_fields, *ATTACK_NAMES, *METHOD_NAMES) if f"| `{name}` |" not in page
    ] == []
    assert all(map(explanation, Settings.model_fields))
    assert settings_from_json(json.dumps(EXAMPLE).encode()).neighbours == 3


def test_a_column_leaves_every_setting_that_names_it():
    settings = Settings(
        secrets=["age"],
        sensitive=["age"],
        subgroups=["age", "sex"],
        outcome="age",
        bands={"age": 10, "bmi": 5},
    )
    assert {
        name for name, columns in named_columns(settings).items() if "age" in columns
    } == settings.model_fields_set
    assert without_columns(settings, {"age"}) == {
        "secrets": None,
        "sensitive": (),
        "subgroups": ("sex",),
        "outcome": None,
        "bands": {"bmi": 5},
    }


def test_changes_are_put_in_words_and_a_role_for_each_gene_takes_one_line():
    roles = {f"GENE{number}": "transcriptomic" for number in range(60_000)} | {"age": "clinical"}
    settings = Settings(
        seed=123456, confidence=0.975, audience="public", budgets={"gan": {"epsilon": 2}}, roles=roles
    )
    assert changed_settings(settings) == [
        "Seed: 123456 (default 42)",
        "Confidence level: 97.5% (default 95%)",
        "Audience: The public (default Partners under contract)",
        "Declared differential privacy: gan (ε 2, δ 0, a patient)",
        "Column roles set by hand: 60,000 transcriptomic; 1 clinical",
    ]
