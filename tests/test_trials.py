"""Trial runs: the tables, the running of a generator, and the verdict that rests on them."""

import itertools
import json
import os
import re
import shlex
import stat
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import rankdata
from typer.testing import CliRunner

from privacy_core import InputError, Settings, assess, load_assessment, read_table, run_trials
from privacy_core.assessment.release_steps import ReleaseSteps
from privacy_core.assessment.trial_runs import TrialRuns, is_trial_release
from privacy_core.attacks.outcome import Outcome
from privacy_core.cli import app
from privacy_core.stats.paired import outsider_ranks_low, paired_auc
from privacy_core.trials import TrialFailed
from privacy_core.trials.tables import TrainingTables
from tests.attacks.stage import SMALL

GENES = 150
MEANS = np.random.default_rng(0).uniform(3, 12, GENES)
SETTINGS = Settings(**SMALL, proportions=(1,), remeasure_noise=0)


def people(count, rng):
    genes = pd.DataFrame((MEANS + rng.normal(size=(count, GENES))).round(3)).add_prefix("G")
    return genes.assign(age=rng.integers(30, 80, count), sex=rng.choice(["F", "M"], count))


REAL = people(90, np.random.default_rng(1))
RNG = np.random.default_rng(2)


def keeping_means(train):
    release = people(len(train), np.random.default_rng(round(train.G0.sum() * 1000)))
    return release.assign(**(release.filter(like="G") - MEANS + train.filter(like="G").mean()).round(3))


def blurring_means(train):
    """Harmless: it follows a gene's mean only where that is far from the population's."""
    release = people(len(train), np.random.default_rng(round(train.G0.sum() * 1000)))
    gaps = train.filter(like="G").mean() - MEANS
    return release.assign(**release.filter(like="G") + gaps.round().where(gaps.abs() > 1, 0))


def gaussian(genes, rows):
    """With the table's own covariance."""
    weights = np.random.default_rng(0).normal(size=(rows, len(genes))) / np.sqrt(len(genes))
    return (pd.DataFrame(weights) @ (genes - genes.mean()) + genes.mean()).round(3)


def judged(release, trials, real=REAL, settings=SETTINGS, **more):
    return assess(
        real, {"g": release}, trials={"g": trials}, clinical=["age", "sex"], settings=settings, **more
    ).generators[0]


@pytest.fixture(scope="module")
def harmless():
    return run_trials(REAL, blurring_means)


@pytest.fixture(scope="module")
def leaking():
    return run_trials(REAL, keeping_means)


def test_the_paired_test_equals_counting_every_draw():
    rng = np.random.default_rng(0)
    values, parts = rng.integers(3, size=(7, 3)).astype(float), rng.integers(3, size=7)
    ranks = rankdata(values, axis=1)
    sums = np.array([sum(each) for each in itertools.product(*ranks)])
    assert outsider_ranks_low(values, parts) == pytest.approx(
        (sums <= ranks[np.arange(7), parts].sum()).mean()
    )


def test_the_paired_interval_covers_the_auc_of_one_release():
    rng, parts, covered = np.random.default_rng(0), np.arange(100) % 5, 0
    for _ in range(200):
        is_member = parts[:, None] != np.arange(5)
        scores = rng.normal(size=(100, 1)) + rng.normal(size=(100, 5)) + 0.5 * is_member
        ranks = (rankdata(scores, axis=0) - 0.5) / 100
        area = paired_auc((ranks * is_member).sum(axis=1) / 4, ranks[~is_member], 0.95)
        covered += area.low < 0.5987 < area.high  # Φ(0.5 / 2)
    assert 180 <= covered < 200


def test_everyone_is_left_out_once_with_all_their_rows_however_the_cohort_is_sorted():
    visits = pd.concat([REAL, people(90, RNG)], ignore_index=True).assign(
        patient_id=[f"P{i % 90:04}" for i in range(180)]
    )
    tables, resorted = (TrainingTables(each, SETTINGS) for each in (visits, visits.iloc[::-1, ::-1]))
    counts = [tables.frame(part).patient_id.value_counts() for part in range(5)]
    assert all(set(each) == {2} and len(each) == 72 for each in counts)
    assert set(pd.concat(counts).groupby(level=0).size()) == {4}
    assert tables.plan == resorted.plan and set(resorted.frame(0).patient_id) == set(counts[0].index)


def test_only_what_the_generator_made_is_a_release_in_a_trials_folder():
    others = ["plan.json", "README.txt", "trials/train_12.csv", "train_1 (2).csv", ".DS_Store", "Thumbs.db"]
    assert not any(map(is_trial_release, others))
    assert all(map(is_trial_release, ["release_1.csv", "train_1_synthetic.csv", "trials/3.csv.gz"]))


def test_a_generator_that_keeps_the_means_leaks_without_any_holdout(leaking):
    generator = judged(keeping_means(REAL), leaking)
    assert (generator.leak_kind, generator.reference_kind, generator.is_at_least) == (
        "membership",
        "trials",
        False,
    )
    assert generator.risks.membership.form == "estimate" and generator.recognised.share.value > 0.5


def test_a_harmless_one_is_cleared_from_its_releases_in_any_order_and_without_the_plan(harmless):
    release = blurring_means(REAL)
    generator = judged(release, TrialRuns(None, harmless.releases[::-1]), REAL[::-1])
    assert (generator.verdict, generator.reference_kind) == ("no_leak_found", "trials")
    assert generator.upper_bound < 0.35
    alone = assess(REAL[::-1], {"g": release}, clinical=["age", "sex"], settings=SETTINGS).generators[0]
    assert generator.privacy_score.value == pytest.approx(alone.privacy_score.value)


def test_copies_are_looked_for_in_the_release_that_goes_out(harmless):
    assert judged(pd.concat([REAL[:3], blurring_means(REAL)[3:]]), harmless).leak_kind == "records"


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda each: each[:2] + each[3:], "No release was given for trial 3"),
        (lambda each: (*each[:4], ("again.csv", each[0][1])), "Trial 1 and again.csv are both of trial 1"),
        (
            lambda each: (*each[:4], ("cached.csv", blurring_means(REAL))),
            "cached.csv does not carry the mark",
        ),
        (lambda each: (*each[:4], ("other.csv", REAL.add_prefix("x"))), "other.csv lacks columns"),
    ],
)
def test_a_faulty_trial_is_named_and_clears_nothing(harmless, change, said):
    generator = judged(blurring_means(REAL), TrialRuns(harmless.plan, change(harmless.releases)))
    assert (generator.verdict, generator.reference_kind) == (
        "inconclusive",
        "peer",
    ) and said in generator.summary


def test_trials_of_another_cohort_or_cut_clear_nothing(harmless):
    assert "another cohort" in judged(blurring_means(REAL), harmless, REAL[1:]).summary
    assert "mark" in judged(blurring_means(REAL), TrialRuns(None, harmless.releases), REAL[1:]).summary


@pytest.mark.parametrize(
    ("release", "said"),
    [
        (people(400, RNG), "400 rows"),
        (keeping_means(REAL), "averages follow"),
        (
            (lambda each: each.assign(**(MEANS + (each.filter(like="G") - MEANS) * 0.8).round(3)))(
                people(90, RNG)
            ),
            "spread",
        ),
    ],
)
def test_a_release_unlike_its_trials_is_not_cleared(harmless, release, said):
    generator = judged(release, harmless)
    assert generator.verdict == "inconclusive" and said in generator.summary


def test_trials_of_another_generator_hide_no_leak_that_shows_without_them(leaking):
    release = gaussian(REAL.filter(like="G"), 300).join(people(300, RNG)[["age", "sex"]])
    settings = Settings(**SMALL, proportions=(0.75,), attacks=("membership", "completion"))
    generator = judged(release, leaking, settings=settings)
    assert (generator.leak_kind, generator.reference_kind) == ("attributes", "peer")


def test_a_leak_in_trials_that_are_unlike_the_release_is_only_a_lower_limit(leaking):
    generator = judged(people(400, RNG), leaking)
    assert (generator.reference_kind, generator.risks.membership.form) == ("trials", "lower_limit")


def test_of_trials_and_a_holdout_the_larger_leak_stands():
    def slightly(train):
        return keeping_means(pd.concat([train[:36]] * 2))

    release, holdout = keeping_means(REAL), people(60, np.random.default_rng(3))
    alone = assess(REAL, {"g": release}, holdout=holdout, clinical=["age", "sex"], settings=SETTINGS)
    trials = run_trials(REAL, slightly)
    assert judged(release, trials).risks.membership.value < alone.generators[0].risks.membership.value
    assert judged(release, trials, holdout=holdout).risks == alone.generators[0].risks


def fail_a_step(steps):
    with steps.step("one more attack"):
        raise MemoryError


def reverse_the_scores(steps):
    for each in steps.found.outcomes.values():
        if isinstance(each, Outcome) and each.kind == "scores":
            each.reference[:] = np.nanmax(each.real) + 1


@pytest.mark.parametrize(
    ("spoil", "said"), [(fail_a_step, "ran out of memory"), (reverse_the_scores, "resembles the held-out")]
)
def test_quiet_trials_overrule_no_suspicion_against_the_holdout(harmless, monkeypatch, spoil, said):
    attack = ReleaseSteps.attack

    def spoiled(steps, reference, estimators):
        attack(steps, reference, estimators)
        if reference.kind == "holdout":
            spoil(steps)

    monkeypatch.setattr(ReleaseSteps, "attack", spoiled)
    generator = judged(blurring_means(REAL), harmless, holdout=people(60, np.random.default_rng(3)))
    assert (generator.verdict, generator.reference_kind) == ("inconclusive", "holdout")
    assert said in generator.summary


def test_a_generator_that_carries_the_marks_but_learned_from_everyone_is_not_cleared():
    def on_everyone(train):
        release, gaps = blurring_means(train), REAL.filter(like="G").mean() - MEANS
        return release.assign(**(release.filter(like="G") + gaps).round(3))

    generator = judged(on_everyone(REAL), run_trials(REAL, on_everyone))
    assert generator.verdict == "inconclusive" and "seen every patient" in generator.summary


def test_a_table_of_a_few_numbers_is_marked_by_shifts_that_come_off_exactly():
    real = REAL[["age", "sex", "G0"]].rename(columns={"G0": "weight"})
    trials = run_trials(real, lambda train: train)
    assert all(mark.shifted for mark in trials.plan.marks)
    for mark, (_, release) in zip(trials.plan.marks, trials.releases, strict=True):
        assert len(mark.applied(release, undo=True).merge(real)) == 72 and release.age.dtype == real.age.dtype
    with pytest.raises(InputError, match="column of numbers"):
        run_trials(real[["sex"]], lambda train: train)


def test_a_failed_trial_loses_no_other_and_is_the_only_one_run_again():
    calls = []

    def flaky(train):
        calls.append(len(train))
        if len(calls) == 2:
            raise ValueError("out of luck")
        return blurring_means(train)

    with pytest.raises(TrialFailed, match="Trial 2 failed: ValueError: out of luck") as failure:
        run_trials(REAL, flaky)
    assert len(run_trials(REAL, flaky, resume=failure.value.trials).releases) == 5 and len(calls) == 6


def test_resuming_does_not_write_over_a_release_that_the_user_numbered(tmp_path):
    run_trials(REAL, None, parts=3, folder=tmp_path)
    (tmp_path / "release_1.csv").write_bytes(own := (tmp_path / "train_3.csv").read_bytes())
    assert len(run_trials(REAL, lambda train: train, parts=3, folder=tmp_path).releases) == 3
    assert (tmp_path / "release_1.csv").read_bytes() == own


MAKER = """
import csv, pathlib, sys
train, out, log = map(pathlib.Path, sys.argv[1:4])
with log.open("a") as file:
    file.write(sys.argv[4] + "\\n")
if len(log.read_text().splitlines()) == 3:
    sys.exit("first line\\nno more memory")
out.write_bytes(train.read_bytes())
"""


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)])


def test_the_command_writes_private_tables_runs_no_shell_and_resumes(tmp_path):
    real, folder, log = tmp_path / "cohort.csv", tmp_path / "the trials", tmp_path / "log"
    REAL.to_csv(real, index=False, sep=";", decimal=",")
    (tmp_path / "make.py").write_text(MAKER)
    maker = shlex.join([sys.executable, str(tmp_path / "make.py"), "{train}", "{out}", str(log)]) + " $HOME;x"
    failed = command("trials", "--real", real, "--out", folder, "--generator", maker)
    assert failed.exit_code == 2 and "patient data" in failed.stderr
    assert "Trial 3 failed" in failed.stderr and "\nno more memory\n" in failed.stderr
    assert (
        command("trials", "--real", real, "--out", folder, "--generator", maker, "--jobs", 2).exit_code == 0
    )
    assert log.read_text() == "$HOME;x\n" * 6
    assert {stat.S_IMODE(each.stat().st_mode) for each in folder.iterdir()} == {0o600}
    assert read_table(folder / "train_2.csv").equals(TrainingTables(read_table(real), SETTINGS).frame(1))

    people(90, RNG).to_csv(tmp_path / "release.csv", index=False)
    (tmp_path / "settings.json").write_text(json.dumps(SMALL | {"proportions": [1]}))
    arguments = [
        "--synthetic",
        f"a=b={tmp_path}/release.csv",
        "--trials",
        f"a=b={folder}",
        "--out",
        tmp_path / "r.json",
    ]
    assert (
        command("assess", "--real", real, "--settings", tmp_path / "settings.json", *arguments).exit_code == 0
    )
    result = load_assessment(tmp_path / "r.json")
    assert (result.generators[0].reference_kind, result.generators[0].verdict) == ("trials", "leak")
    assert [each.trial_of for each in result.inputs if each.role == "trial"] == ["a=b"] * 5
    with pytest.raises(InputError, match="another cohort, seed"):
        run_trials(real, None, seed=1, folder=folder)


def test_two_workers_of_a_cluster_make_the_same_releases(caplog):
    distributed = pytest.importorskip("distributed")

    def on_a_worker(train):
        return train.assign(worker=distributed.get_worker().address)

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None, "host": "127.0.0.1"}
    with distributed.LocalCluster(processes=False, protocol="tcp://", **options) as cluster:
        trials = run_trials(REAL, on_a_worker, scheduler=cluster.scheduler_address)
        workers = {each.address for each in cluster.workers.values()}
    tables = TrainingTables(REAL, SETTINGS)
    assert all(
        each.drop(columns="worker").equals(tables.frame(part))
        for part, (_, each) in enumerate(trials.releases)
    )
    assert len(trials.releases) == 5 and {each.worker[0] for _, each in trials.releases} <= workers
    assert "patient data" in caplog.text


def test_the_manuals_recipe_for_sdv_gives_a_verdict(tmp_path):
    if not find_spec("sdv") and not os.environ.get("CI"):
        pytest.skip("SDV is not installed: .ci/run shows how to get it without PyTorch")
    manual = (Path(__file__).parents[1] / "docs" / "trials.md").read_text(encoding="utf-8")
    (tmp_path / "make.py").write_text(re.search(r"```python make_sdv.py\n(.*?)```", manual, re.DOTALL)[1])
    real, release = tmp_path / "cohort.csv", tmp_path / "copula.csv"
    REAL.iloc[:20, -26:].to_csv(real, index=False)
    run_trials(real, None, parts=3, folder=tmp_path / "trials")
    jobs = [("cohort.csv", release.name), *((f"trials/train_{at}.csv", f"trials/{at}.csv") for at in "123")]
    # In one process, since SDV takes seconds to import.
    each_job = f"import runpy, sys\nfor sys.argv[1:] in {jobs}: runpy.run_path('make.py')"
    subprocess.run([sys.executable, "-c", each_job], cwd=tmp_path, check=True, capture_output=True)
    generator = judged(release, tmp_path / "trials", real)
    assert (generator.verdict, generator.reference_kind) == ("leak", "trials")
