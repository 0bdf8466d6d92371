"""The three figures of a generator, and that every surface shows the same ones."""

import html
from pathlib import Path

import pytest

from privacy_core import load_assessment
from privacy_core.cli.summary import print_summary
from privacy_core.presentation.report.markup import part
from privacy_core.presentation.wording import choice
from privacy_core.presentation.wording.purposes import purposes
from privacy_core.presentation.wording.summary import summary_of
from privacy_core.stats.results import Finding, Recognised, Risk, Risks
from privacy_core.values import Estimate
from tests.charts.names import FRESH

SAVED = Path(__file__).parents[1] / "assessment" / "saved"


def risk(form, value=0.13, low=0.06, high=0.3):
    return Risk(value=value, low=low, high=high, established=form != "upper_limit", form=form)


@pytest.fixture
def summarised(assessment):
    return lambda **fields: summary_of(assessment.generator(FRESH).model_copy(update=fields))


@pytest.mark.parametrize(
    ("found", "shown", "said"),
    [
        (risk("estimate"), "13% (6–30%)", "removes 13% (6% to 30%) of their doubt"),
        (risk("upper_limit"), "None found (at most 30%)", "remove at most 30% of the doubt"),
        (risk("lower_limit", high=1), "At least 6%", "removes at least 6% of their doubt"),
        (risk("lower_limit", 0, 0, 1), "Found (size unknown)", "an unknown share"),
        (risk("lower_limit", 0.01, 0.002, 1), "Found (size unknown)", "an unknown share"),
        (None, "Not measured", "Not measured. No holdout."),
    ],
)
def test_each_form_shows_the_end_that_is_known(summarised, found, shown, said):
    summary = summarised(risks=Risks(membership=found), unmeasured_risks={"membership": "No holdout."})
    assert str(summary.figures[2]) == shown
    assert said in summary.figures[2].sentence


def test_a_milder_kind_is_at_least_where_a_worse_one_was_not_tested(summarised):
    leak = {"verdict": "leak", "leak_kind": "membership"}
    tested = Risks(records=risk("upper_limit"), attributes=risk("upper_limit"), membership=risk("estimate"))
    assert summarised(**leak, risks=tested).label == "Leak: membership"
    untested = summarised(**leak, risks=tested.model_copy(update={"attributes": None}))
    assert untested.label == "Leak: at least membership"
    assert "A worse kind could not be tested" in untested.meaning
    assert "controlled access" not in untested.advice


def test_a_membership_leak_says_where_it_is_whom_it_finds_and_whether_it_lasts(summarised):
    finding = Finding(kind="excess", message="", title="Tracing", layer="mutations", columns=tuple("ABCD"))
    summary = summarised(
        verdict="leak",
        leak_kind="membership",
        findings=(finding,),
        risks=Risks(membership=risk("estimate")),
        recognised=Recognised(share=Estimate(value=0.8, low=0.7, high=0.9), false_positive_rate=0.25),
        survives_remeasuring=True,
        only_together=True,
        genes_needed=30,
    )
    assert "recognise 80% of the patients and wrongly name 25% of other people" in summary.worst.sentence
    assert summary.genes_sentence.startswith("30 genes are enough")
    assert "21 to 70 genes" in summary.genes_sentence
    assert summary.evidence == (
        "Tracing in mutations: A, B, C +1",
        "The membership leak survives re-measuring",
        "It leaks only from all files together",
    )


def test_every_surface_has_the_same_sentences(assessment, capsys):
    print_summary(assessment)
    shared = [assessment._repr_html_(), capsys.readouterr().out]
    for generator in assessment.generators:
        for surface in (*shared, part("standing", assessment, generator)):
            assert all(each.sentence in html.unescape(surface) for each in summary_of(generator).figures)


@pytest.mark.parametrize("file", ["result_1.json", "result_2.json", "result_2_layers.json"])
def test_an_earlier_versions_result_says_so_and_rules_out_no_worse_kind(file):
    saved = load_assessment(SAVED / file)
    assert "predates" in saved.outdated
    assert choice.recommended(saved) == []
    for generator in saved.generators:
        summary = summary_of(generator)
        assert all(each.reason for each in purposes(saved, generator))
        assert summary.label != "Leak: membership"
        assert "upper_limit" not in [each.form for each in summary.figures[:2]]
