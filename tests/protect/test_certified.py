"""From the command to an audit that keeps the proof apart from the test."""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from privacy_core import InputError, Settings, assess, load_assessment, protect
from privacy_core.assessment.history import continue_history
from privacy_core.assessment.storage import with_form
from privacy_core.cli import main
from privacy_core.demo import protected
from privacy_core.demo.population import simulate_patients
from privacy_core.presentation.report.annex import repeating_command
from privacy_core.presentation.wording import budgets
from privacy_core.presentation.wording.recommendation import recommend
from privacy_core.privacy_models.budget import promise
from privacy_core.protect.ledger import LedgerFile
from privacy_core.settings import Budget
from tests.report.paper import pages_of

COLUMNS = ["patient_id", *protected.DOMAIN, "sex"]
REAL, HOLDOUT = (simulate_patients(size, 80, np.random.default_rng(size))[COLUMNS] for size in (200, 100))
FAST = {
    "attacks": ("membership",),
    "membership_methods": ("nearest",),
    "proportions": (1.0,),
    "remeasure_noise": 0,
    **dict.fromkeys(("gene_counts", "privacy_models", "fidelity"), False),
}
AGE, PUBLIC = {"age": {"range": [18, 100]}}, {"domain_is_public": True}
SUPPORTED = "The proof supports this release"


def audit(given, real=REAL, **more):
    return assess(real, {"DP": given}, settings=Settings(**FAST), **more)


def advice(result, **form):
    return recommend(with_form(result, form), result.generators[0])


@pytest.fixture
def made():
    return protected.protected_release(REAL)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    REAL.to_csv("real.csv", index=False)
    (tmp_path / "domain.json").write_text(json.dumps(protected.DOMAIN), encoding="utf-8")
    (tmp_path / "fast.json").write_text(json.dumps(FAST), encoding="utf-8")

    def run(command):
        monkeypatch.setattr(sys, "argv", ["cohort-audit", *command.split()])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, "".join(capsys.readouterr())

    return run


def test_the_command_adds_up_what_it_spends_and_assess_finds_the_certificate(run):
    making = "protect --real real.csv --domain domain.json"
    code, said = run(f"{making} --epsilon 2 --out a.csv")
    assert (code, "told apart by patient_id" in said) == (0, True)
    assert "so far: ε = 3 " in run(f"{making} --epsilon 1 --out a.csv")[1]
    assert "so far: ε = 7 " in run(f"{making} --epsilon 4 --out b.csv")[1]
    assert run("assess --real real.csv --synthetic DP=b.csv --settings fast.json --out result.json")[0] == 0
    result = load_assessment("result.json")
    assert result.generators[0].budget.proven.startswith("Its certificate proves ε = 4 ")
    assert result.generators[0].budget.summary.startswith("ε = 4 was not tested")
    assert result.ledger.epsilon == 7
    LedgerFile().path.unlink()
    assert "ε = 7" in run(f"{making} --epsilon 1 --check --earlier result.json")[1]
    assert LedgerFile().entries() == ()
    assert "so far: ε = 8 " in run(f"{making} --epsilon 1 --out c.csv --earlier result.json")[1]
    assert "so far: ε = 9 " in run(f"{making} --epsilon 1 --out d.csv --earlier a.csv.certificate.json")[1]


def test_a_template_and_a_check_spend_nothing(run):
    assert run("protect --real real.csv --template new.json")[0] == 0
    template = json.loads(Path("new.json").read_text(encoding="utf-8"))
    assert list(template) == list(REAL.columns[1:])
    assert "exists" in run("protect --real real.csv --template domain.json")[1]
    assert (
        "no range or categories"
        in run("protect --real real.csv --domain new.json --epsilon 1 --out a.csv")[1]
    )
    filled = {"age": template["age"], "relapse": template["relapse"] | {"categories": ["No"]}}
    Path("new.json").write_text(json.dumps(filled), encoding="utf-8")
    code, said = run("protect --real real.csv --domain new.json --epsilon 3 --out a.csv --check")
    assert (code, "missing, in relapse" in said, Path("a.csv").exists()) == (0, True, False)
    assert LedgerFile().entries() == ()


@pytest.mark.parametrize(("replies", "answers"), [([True, False], []), ([False, True], [False])])
def test_at_a_terminal_the_command_asks_before_it_spends(run, monkeypatch, replies, answers):
    for stream in (sys.stdin, sys.stderr):
        monkeypatch.setattr(stream, "isatty", lambda: True)
    monkeypatch.setattr("typer.confirm", lambda *_, **__: replies.pop(0))
    run("protect --real real.csv --domain domain.json --epsilon 1 --out a.csv")
    assert [each.terms.domain_is_public for each in LedgerFile().entries()] == answers


def test_a_forged_certificate_is_a_claim_and_costs_the_cohort_nothing(run):
    run("protect --real real.csv --domain domain.json --epsilon 3 --out a.csv --domain-is-public")
    HOLDOUT.iloc[:, 1:].to_csv("b.csv", index=False)
    forged = json.loads(Path("a.csv.certificate.json").read_bytes())
    forged["sha256"] = hashlib.sha256(Path("b.csv").read_bytes()).hexdigest()
    forged["ledger"]["spendings"][0]["model"] = "other"
    Path("b.csv.certificate.json").write_text(json.dumps(forged), encoding="utf-8")
    result = audit("b.csv")
    assert advice(result, **PUBLIC).headline != SUPPORTED
    assert (budgets.badge(result, result.generators[0].budget), result.ledger.epsilon) == (
        "ε = 3, as claimed",
        3,
    )
    Path("a.csv.certificate.json").unlink()
    assert advice(audit("a.csv")).headline == SUPPORTED


def test_the_ledger_overrules_an_edited_certificate_and_a_typed_budget(tmp_path):
    protect(REAL, protected.DOMAIN, 8, **PUBLIC).save(tmp_path / "a.csv")
    beside = tmp_path / "a.csv.certificate.json"
    beside.write_text(beside.read_text("utf-8").replace('"epsilon": 8.0', '"epsilon": 1'), "utf-8")
    typed = Settings(budgets={"DP": Budget(epsilon=1)}, **FAST)
    result = assess(REAL, {"DP": tmp_path / "a.csv"}, settings=typed, vouched={"DP": "The steward"})
    assert (result.generators[0].budget.declared.epsilon, result.ledger.epsilon) == (8, 8)


def test_a_release_from_elsewhere_is_proven_by_a_name_that_both_papers_print(run, made):
    made.save("a.csv")
    assessing = "assess --real real.csv --synthetic DP=a.csv --settings fast.json --out result.json"
    assert "nothing to vouch for in Other" in run(f"{assessing} --vouch Other=Steward")[1]
    assert run(f"{assessing} --vouch DP=Steward")[0] == 0
    result = load_assessment("result.json")
    assert (advice(result).headline, LedgerFile().entries()[0].files) == (SUPPORTED, ())
    assert "--vouch DP=Steward" in repeating_command(result)
    for brief in ("DP", None):
        result.report("paper.pdf", brief=brief)
        text = " ".join(pages_of(Path("paper.pdf").read_bytes()))
        assert "Steward vouches" in text
        assert "without looking at these patients" in text
    assert audit("a.csv").generators[0].budget.proof is None


def test_the_recommendation_reads_the_total_as_it_is_now_and_the_answer_on_the_domain():
    result = audit(protect(REAL, protected.DOMAIN, 3))
    assert "form does not say that its domain" in advice(result).reason
    assert "by looking at these patients" in advice(result, domain_is_public=False).reason
    assert advice(result, **PUBLIC).headline == SUPPORTED
    protect(HOLDOUT.assign(patient_id=HOLDOUT.patient_id + "x"), AGE, 3)
    assert advice(result, **PUBLIC).headline == SUPPORTED
    second = audit(protect(REAL.head(150), protected.DOMAIN, 0.5))
    for each in (result, second):
        assert advice(each, **PUBLIC).headline == "Do not release it yet"
        assert "ε = 3.5 in all" in advice(each, **PUBLIC).reason
    answered = with_form(result, PUBLIC)
    assert [continue_history(each, [answered]).context.domain_is_public for each in (result, second)] == [
        True,
        None,
    ]


def test_a_proof_that_may_fail_for_a_patient_or_more_is_not_relied_on():
    found = advice(audit(protect(REAL, protected.DOMAIN, 3, delta=0.01, **PUBLIC)))
    assert (found.headline != SUPPORTED, "δ = 0.01 in all" in found.reason) == (True, True)


def test_a_no_given_before_spending_stands():
    result = audit(protect(REAL, protected.DOMAIN, 3, domain_is_public=False))
    assert advice(result, **PUBLIC).headline != SUPPORTED
    assert "voids the proof" in result.generators[0].budget.summary


VISITS = pd.concat([REAL.assign(age=REAL.age + visit) for visit in range(4)], ignore_index=True)
VISITS["sample_id"] = [f"S{row}" for row in range(len(VISITS))]


@pytest.mark.parametrize(
    ("made_of", "patient", "audited", "unit", "total"),
    [
        (VISITS, None, VISITS, "patient", 0.5),
        (VISITS, "sample_id", VISITS, "patient", 2),
        (VISITS.iloc[:, 1:-1], None, VISITS, "row", 2),
        (VISITS.iloc[:, 1:-1], None, REAL, "row", 2),
        (REAL.iloc[:, 1:], None, REAL, "row", 0.5),
    ],
    ids=["patients", "samples", "rows", "rows of a longer table", "rows that are patients"],
)
def test_a_proof_is_for_each_patient_only_if_the_audit_counts_the_same(
    made_of, patient, audited, unit, total
):
    made = protect(made_of, protected.DOMAIN, 0.5, patient=patient, rows=200, **PUBLIC)
    result = audit(made, audited)
    said = str(budgets.statements(result, result.generators[0].budget))
    assert (made.certificate.unit, result.ledger.epsilon) == (unit, total)
    assert (advice(result).headline == SUPPORTED, "for each patient" in said) == (total == 0.5,) * 2


def test_what_the_last_version_called_proven_opens_as_a_claim(made, tmp_path):
    saved = audit(made).model_dump(mode="json")
    budget = saved["generators"][0]["budget"]
    del budget["proof"], saved["context"]["domain_is_public"]
    del budget["certificates"][0]["patient_column"], budget["certificates"][0]["domain_is_public"]
    (tmp_path / "old.json").write_text(json.dumps(saved | {"format_version": 2}), encoding="utf-8")
    old = load_assessment(tmp_path / "old.json")
    ((label, text),) = budgets.statements(old, old.generators[0].budget).items()
    assert (label, "on trust" in text, old.ledger.epsilon) == ("Claimed", True, 3)
    assert budgets.badge(old, old.generators[0].budget) == "ε = 3, as claimed"
    assert advice(old, **PUBLIC).headline == "Do not release it yet"


def test_a_damaged_ledger_proves_nothing_and_stops_no_audit():
    made = protect(REAL, protected.DOMAIN, 3, **PUBLIC)
    LedgerFile().path.write_text("{")
    result = audit(made)
    assert (result.generators[0].budget.proof, "is damaged" in result.warnings[-1]) == (None, True)


def test_a_true_release_of_the_ovarian_cohort_is_recommended(shared_data):
    real, holdout = (shared_data / "ovarian" / name for name in ("real.csv", "holdout.csv"))
    domain = {"t.event": {"range": [0, 7_300]}, "event": {"categories": [0, 1]}, "C*": {"range": [-5, 5]}}
    settings = Settings(attacks=("membership",), proportions=(1.0,), privacy_models=False, fidelity=False)
    result = assess(real, {"DP": protect(real, domain, 3, **PUBLIC)}, holdout=holdout, settings=settings)
    assert advice(result).headline == SUPPORTED


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--epsilon 1 --out a.csv --seed 1", "--seed"),
        ("--epsilon 1 --out real.csv", "already an input"),
        ("--epsilon 1 --out a.xlsx", "written as CSV"),
        ("--epsilon -1 --out a.csv", "ε must be"),
        ("--epsilon 1 --out a.csv --earlier fast.json", "not the certificate"),
    ],
)
def test_the_command_refuses_and_writes_nothing(run, tmp_path, flags, message):
    code, said = run(f"protect --real real.csv --domain domain.json {flags}")
    assert (code, message in said) == (2, True)
    assert not list(tmp_path.glob("a.*"))


def test_a_changed_file_loses_its_certificate(made, tmp_path):
    made.save(tmp_path / "a.csv")
    (tmp_path / "a.csv").write_bytes(made.csv + b"\n")
    with pytest.raises(InputError, match="changed or saved again"):
        audit(tmp_path / "a.csv")


def test_only_a_generator_whose_every_file_is_certified_is_proven(made):
    claimed = Budget(epsilon=3, delta=1e-6)
    releases = {"made": [made, made.more()], "typed": made.table, "mixed": [made, made.more().table]}
    result = assess(
        REAL,
        releases,
        holdout=HOLDOUT,
        settings=Settings(budgets={"typed": claimed, "mixed": claimed}, **FAST | {"fidelity": True}),
    )
    ours, typed, mixed = (each.budget for each in result.generators)
    assert ours.proven.startswith("Its certificates prove, for all its files together, ε = 3 ")
    assert ours.summary.startswith("In the test")
    assert (typed.proven, mixed.proven, typed.summary[:16]) == (None, None, "Its maker claims")
    assert (result.ledger.epsilon, LedgerFile().path.exists()) == (3, False)
    assert result.generators[0].fidelity.panel_columns == len(protected.DOMAIN)
    assert not [warning for warning in result.warnings if "lacks" in warning or "values in only" in warning]


def test_separate_models_are_proven_only_as_their_sum(made):
    result = audit([made, protect(REAL, protected.DOMAIN, 3, **PUBLIC)])
    assert "ε = 6 " in result.generators[0].budget.proven
    assert advice(result).headline != SUPPORTED


def test_nobody_can_vouch_for_a_copy(made, tmp_path):
    REAL.iloc[:, 1:].to_csv(tmp_path / "a.csv", index=False)
    forged = made.certificate.model_copy(
        update={"sha256": hashlib.sha256((tmp_path / "a.csv").read_bytes()).hexdigest()}
    )
    (tmp_path / "a.csv.certificate.json").write_text(forged.to_json(), encoding="utf-8")
    (generator,) = audit(tmp_path / "a.csv", vouched={"DP": "The steward"}).generators
    assert (generator.leak_kind, generator.budget.proven) == ("records", None)


def test_the_promise_is_the_bound_on_true_positives():
    assert "1 in 100 outsiders can pick at most 21 in 100" in promise(3, 1e-6)
    assert "1 in 1,000 outsiders can pick at most 149 in 1,000" in promise(5, 1e-6)
    assert "promises little" in promise(7, 1e-6)
