import pytest

from privacy_core import Settings, assess, load_assessment
from privacy_core.assessment.history import continue_history, with_earlier
from privacy_core.assessment.storage import with_form
from privacy_core.presentation.report import attempts
from privacy_core.protect.certificate import Spending, ledger_of
from tests.privacy_models.studies import patients

QUICK = Settings(attacks=["linkability"], proportions=[1], privacy_models=False, fidelity=False)
REAL, HOLDOUT, A, B, C = (patients(40, seed, genes=60) for seed in range(5))
CAUTION = "picking the one that passes weakens the test"


def run(releases, earlier=(), real=REAL, holdout=HOLDOUT, settings=QUICK):
    return assess(real, releases, holdout=holdout, settings=settings, earlier=earlier)


@pytest.fixture(scope="module")
def first():
    return run({"G": [A, B], "Same table": A.copy()})


def test_a_first_run_counts_its_different_releases_and_has_no_caution(first):
    again = run({"G": [A, B], "Same table": A})
    assert first.created_at < again.created_at
    assert first.created_at.utcoffset() is not None
    assert first == again != run({"G": [A, C], "Same table": A})
    for result in (first, with_earlier(again, [first]), with_earlier(first, [first])):
        assert result.attempts.on_this_holdout == 2
        assert CAUTION not in result.model_dump_json()


def test_later_runs_add_up_through_saved_results_and_say_so_once(first, tmp_path):
    run({"Renamed": B}, first).save(tmp_path / "second.json")
    second = load_assessment(tmp_path / "second.json")
    third = run({"G": C}, [tmp_path / "second.json", first, first])
    assert [each.attempts.on_this_holdout for each in (second, third)] == [2, 3]
    assert len(third.attempts.earlier) == 2
    updated = with_earlier(second, [third])
    for text in (updated.generators[0].summary, " ".join(updated.warnings), attempts.tally(updated)):
        assert text.count(CAUTION) == 1
        assert "3 different releases" in text


def test_a_dearer_claim_for_a_model_from_elsewhere_raises_the_total(first):
    for epsilon in (1, 4):
        spent = ledger_of([Spending(model="elsewhere", epsilon=epsilon, delta=1e-6)])
        assert run({"G": A}, first.model_copy(update={"ledger": spent})).ledger.epsilon == epsilon


def test_a_holdout_is_the_same_however_it_is_ordered_or_saved(first, tmp_path):
    HOLDOUT.iloc[::-1, ::-1].to_csv(tmp_path / "held.tsv", sep="\t", index=False)
    assert run({"G": C}, first, holdout=tmp_path / "held.tsv").attempts.on_this_holdout == 3


def test_another_split_starts_the_count_again_and_keeps_the_history(first):
    later = run({"G": C}, first, real=HOLDOUT, holdout=REAL, settings=QUICK.model_copy(update={"seed": 7}))
    assert later.attempts.on_this_holdout == 1
    assert attempts.history(later).rows[1][1] == (
        "The cohort's table changed. Another holdout. New files: G. Files taken away: G, Same table. Seed: 7 (was 42)."
    )


def test_other_patients_lend_neither_their_attempts_nor_their_title(first):
    titled = with_form(first, {"title": "Ours", "purpose": "Teaching"})
    stranger = run({"G": A}, titled, real=B, holdout=C)
    assert (stranger.attempts.on_this_holdout, stranger.attempts.earlier) == (1, ())
    assert "Earlier result 1 is left out" in stranger.warnings[-1]
    assert continue_history(stranger, [titled]).title == ""
    ours = continue_history(run({"G": C}), [titled, stranger])
    assert (ours.title, ours.context.purpose, len(ours.attempts.earlier)) == ("Ours", "Teaching", 1)
