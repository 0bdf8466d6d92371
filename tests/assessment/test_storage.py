"""The files in `saved/` stand for what users have saved. Never edit them: add new ones for a new format."""

import json
from pathlib import Path

import pytest

from privacy_core import Assessment, InputError, load_assessment
from privacy_core.assessment.storage import (
    FORMAT_VERSION,
    assessment_from_json,
    settings_from_json,
    settings_to_json,
)
from privacy_core.attacks.registry import ATTACKS, METHODS
from privacy_core.presentation.report import render_report, results_csv

SAVED = Path(__file__).parent / "saved"
VERSIONS = [*range(1, FORMAT_VERSION + 1), "2_layers"]


def holds(now, then):
    """Whether all that was saved is still there. Later formats may add to it."""
    if isinstance(then, dict):
        return all(key in now and holds(now[key], then[key]) for key in then.keys() - {"format_version"})
    if isinstance(then, list):
        return len(now) == len(then) and all(map(holds, now, then))
    return now == then


@pytest.mark.parametrize("version", VERSIONS)
def test_a_saved_result_opens_whole_and_gives_its_report(version):
    path = SAVED / f"result_{version}.json"
    assessment = load_assessment(path)
    assert holds(assessment.model_dump(mode="json"), json.loads(path.read_bytes()))
    for output in (render_report(assessment), results_csv(assessment)):
        assert all(generator.name in output for generator in assessment.generators)


@pytest.mark.parametrize("version", VERSIONS)
def test_saved_settings_open_whole(version):
    content = (SAVED / f"settings_{version}.json").read_bytes()
    now, then = json.loads(settings_to_json(settings_from_json(content))), json.loads(content)
    assert all(set(then.pop(name)) <= set(now[name]) for name in ("attacks", "membership_methods"))
    assert holds(now, then)


@pytest.mark.parametrize(("version", "methods"), [(1, 5), (2, 11)])
def test_all_that_there_were_becomes_all_and_a_choice_stays_one(version, methods):
    saved = json.loads((SAVED / f"settings_{version}.json").read_bytes())
    every = settings_from_json(json.dumps(saved | {"membership_methods": list(METHODS)[:methods]}))
    assert (every.attacks, every.membership_methods) == (tuple(ATTACKS), tuple(METHODS))
    chosen = settings_from_json(json.dumps(saved | {"attacks": ["membership"]}))
    assert (chosen.attacks, chosen.membership_methods) == (("membership",), ("nearest", "value_reuse"))
    assert settings_from_json((SAVED / f"result_{version}.json").read_bytes()).attacks == tuple(ATTACKS)


@pytest.mark.parametrize("version", [1, 2, "2_layers"])
def test_an_earlier_result_predates_completion_and_rules_out_no_worse_kind(version):
    assessment = load_assessment(SAVED / f"result_{version}.json")
    assert "predates" in assessment.outdated and "completion" in assessment.outdated
    for each in assessment.generators:
        assert each.is_at_least == (each.leak_kind in ("attributes", "membership"))
        assert not each.leak_kind or each.risks[each.leak_kind].established
        assert each.risks.attributes is None or each.risks.attributes.high == 1


def test_a_result_of_format_1_is_undated_says_so_and_gains_its_kinds_of_leak():
    saved = json.loads((SAVED / "result_1.json").read_bytes())
    migrated = assessment_from_json(json.dumps(saved))
    assert (migrated.format_version, migrated.created_at, migrated.attempts.on_this_holdout) == (
        FORMAT_VERSION,
        None,
        3,
    )
    assert "predates" in migrated.outdated
    assert assessment_from_json(migrated.model_dump_json()).outdated == migrated.outdated
    assert "predates" in render_report(migrated)
    assert [each.leak_kind for each in migrated.generators] == ["records", None]
    assert Assessment.model_validate_json(json.dumps(saved)) == migrated

    _, linked, member, *_, refuted = saved["generators"][0]["findings"]
    for findings, kind in [
        ([member, linked], "attributes"),
        ([member], "membership"),
        ([refuted], "membership"),
    ]:
        saved["generators"][0]["findings"] = findings
        assert assessment_from_json(json.dumps(saved)).generators[0].leak_kind == kind


def changed(**fields):
    return lambda content: json.dumps(json.loads(content) | fields).encode()


@pytest.mark.parametrize("kind", ["result", "settings"])
@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (changed(format_version=FORMAT_VERSION + 1), "a newer Cohort Audit"),
        (changed(format_version="one"), "not a version number"),
        (changed(seed=-1, cohort=3), "seed|cohort"),
        (lambda content: content[:300], "damaged"),
        (lambda _: b"", "damaged"),
        (lambda _: b"\xff\x00\x89PNG", "damaged"),
        (lambda _: b"[" * 100_000, "damaged"),
        (lambda _: b"[]", "This is not a"),
    ],
)
def test_a_newer_or_damaged_file_gets_a_message(tmp_path, kind, spoil, cause):
    path = tmp_path / "spoilt.json"
    path.write_bytes(spoil((SAVED / f"{kind}_1.json").read_bytes()))
    with pytest.raises(InputError, match=cause):
        load_assessment(path) if kind == "result" else settings_from_json(path.read_bytes())
