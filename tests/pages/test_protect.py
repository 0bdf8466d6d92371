"""The Protect page, run without a browser."""

import json

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from pages.sections.protect.domain import DomainForm, chosen_domain, take_file
from pages.sections.protect.releases import adopt
from pages.server import runs
from pages.server.arrivals import drop
from pages.server.demo import demo
from privacy_core import InputError
from privacy_core.assessment.record import Decision
from privacy_core.demo import protected
from privacy_core.demo.population import simulate_patients
from privacy_core.protect.ledger import LedgerFile
from privacy_core.protect.presets import Typed
from tests.browser.driver import PATIENCE, ROOT, wait_until
from tests.pages.cohorts import csv, halves, loaded, patients
from tests.pages.test_screens import assessed, labelled

AGE = {"age": {"range": [18, 100]}}


def page():
    screen = AppTest.from_file(ROOT / "pages" / "protect.py", default_timeout=PATIENCE).run()
    assert not screen.exception
    return screen


def making(screen):
    return next(button for button in screen.button if button.label.startswith("Make"))


def test_a_whole_transcriptome_is_sent_to_a_panel(space):
    loaded(space, patients(0, rows=100, genes=1_200))
    vars(space.state(DomainForm)).update(all_genes=True, scale=Typed.of("log2"))
    screen = page()
    assert "whole transcriptome" in screen.warning[0].value
    assert "panel" in screen.warning[0].value
    assert making(screen).disabled


def test_a_public_table_fills_the_domain_and_the_cohort_never_does(space):
    loaded(space)
    for rows in (patients(0), patients(0).head(5), patients(0)[["sex", "age"]], patients(1)):
        with pytest.raises(InputError, match="would escape the budget"):
            take_file(space, [csv("public.csv", rows)])
    assert chosen_domain(space) == {}
    take_file(space, [csv("public.csv", patients(7).assign(sex="X"))])
    assert chosen_domain(space)["sex"] == {"categories": ["X"]}


def make(space):
    making(page()).click().run()
    wait_until(lambda: not space.is_busy, "the release is made")


def said(screen):
    return (
        " ".join(each.value for each in screen.markdown)
        .replace("\\", "")
        .replace("\xa0", " ")
        .replace("\u2060", "")
    )


def test_the_total_outlives_the_visit_and_only_this_cohorts_entries_are_shown(space):
    loaded(space)
    take_file(space, [("domain.json", json.dumps(AGE).encode())])
    page().selectbox[-1].set_value(1).run()
    make(space)
    make(space)
    assert [each.terms.domain_is_public for each in LedgerFile().entries()] == [True, True]
    for cohort, total, entries in (
        (patients(5), "Nothing has been spent", 0),
        (patients(0).head(30), "so far: ε = 6 ", 2),
    ):
        space.clear()
        drop(space, "cohort", [csv("real.csv", cohort, sep=";")])
        text = said(page())
        assert (total in text, text.count("made here")) == (True, entries)


def test_a_certificate_from_elsewhere_is_counted_on_request_and_can_be_removed(space):
    real = simulate_patients(60, 80, np.random.default_rng(0))
    made = protected.protected_release(real)
    certificate = ("dp.csv.certificate.json", made.certificate.to_json().encode())
    loaded(space, real, real.head(20)).edit_files(lambda datasets: datasets[:1])
    space.change(attacks=["membership"], privacy_models=False)
    drop(space, "release", [("dp.csv", made.csv), certificate])
    for vouched, total in (({}, None), ({"dp": "The steward"}, 3)):
        space.vouched = vouched
        runs.start_assessment(space)
        wait_until(lambda: not space.is_busy, "the audit ends")
        result = space.results.assessment
        assert (bool(result.generators[0].budget.proof), result.ledger and result.ledger.epsilon) == (
            bool(vouched),
            total,
        )
    next(button for button in page().button if button.label == "Remove").click().run()
    assert (LedgerFile().entries(), space.results.assessment.ledger) == ((), None)
    adopt(space, [certificate])
    assert "so far: ε = 3 " in said(page())


def test_the_only_carrier_in_a_list_of_mutations_changes_nothing(space):
    rows = ["Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification"]
    rows += [f"{gene}\tS{number}\tMissense_Mutation" for number in range(40) for gene in ("TP53", "KRAS")]
    for further in ([], ["BRCA1\tS99\tMissense_Mutation"]):
        space.clear()
        drop(space, "cohort", [("real.maf", "\n".join(rows + further).encode())])
        vars(space.state(DomainForm)).update(pasted="TP53, BRCA1", scale=Typed.of("binary"))
        screen = page()
        assert (chosen_domain(space), making(screen).disabled) == ({}, True)
        assert "a column for each gene" in screen.warning[0].value


def test_a_matrix_is_turned_only_on_the_stewards_word(space):
    drop(space, "cohort", halves("real", patients(0)))
    vars(space.state(DomainForm)).update(pasted="GENE1", scale=Typed.of("log2"))
    assert "seems to have genes in rows" in page().warning[0].value
    space.change(reading={"real_expression.csv": {"orientation": "genes_in_rows"}})
    make(space)
    (entry,) = LedgerFile().entries()
    assert (entry.terms.patient_column, entry.cohort.patients) == ("patient_id", 40)


def test_the_steward_is_warned_of_labels_and_repeated_patients_before_spending(space):
    visits = patients(0).rename(columns={"patient_id": "admission_id"})
    visits = visits.loc[visits.index.repeat(2)]
    loaded(space, visits.assign(GENE0=range(80)))
    take_file(
        space, [("domain.json", b'{"sex": {"categories": ["Female", "M"]}, "GENE1?": {"range": [0, 20]}}')]
    )
    warnings = " ".join(each.value for each in page().warning)
    assert ("come out missing" in warnings, "several rows" in warnings, len(chosen_domain(space))) == (
        True,
        True,
        11,
    )


def test_the_demos_patients_never_reach_the_users_ledger(space):
    space.datasets = demo().datasets
    take_file(space, [("domain.json", json.dumps(AGE).encode())])
    make(space)
    assert ("so far: ε = 6 " in said(page()), LedgerFile().path.exists()) == (True, False)


def test_a_later_visit_s_release_has_its_own_name_and_its_audit_keeps_a_refusal(space):
    for _ in range(2):
        space.clear()
        take_file(loaded(space), [("domain.json", json.dumps(AGE).encode())])
        make(space)
    refused = assessed(space).with_decision(
        Decision(generator="ctgan", ruling="not_approved", conditions="Too close")
    )
    space.amend(decision=refused.decision)
    space.change(outcome="relapse")
    labelled(page().button, "Audit it").click().run()
    wait_until(lambda: not space.is_busy, "the audit ends")
    audit = space.results.assessment
    assert [each.name for each in space.of("release")] == ["ctgan_0.csv", "protected_2.csv"]
    assert (
        len(audit.generators) == 2 and audit.decision_on(audit.hashes_of("ctgan")).conditions == "Too close"
    )
