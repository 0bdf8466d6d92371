"""A release whose categories are numbered otherwise than the cohort's."""

import numpy as np
import pandas as pd
import pytest

from tests.study.cohorts import assert_copy, column, study_of, warned

STAGES = ["I", "II", "III", "IV"]


def people(labels, shares=None, rows=300, seed=0):
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {"weight": rng.normal(80, 9, rows).round(4), "group": rng.choice(labels, rows, p=shares)}
    )


def recoded(frame, labels, codes):
    return frame.assign(group=frame.group.map(dict(zip(labels, codes, strict=True))))


SURE = [
    ([1, 2, 3, 4], None, [0, 1, 2, 3]),
    ([0, 1], None, [1, 2]),
    ([0, 1], [0.9, 0.1], [1, 2]),
    ([0, 1], [0.8, 0.2], [2, 1]),
    ([1, 2, 3, 9], [0.4, 0.3, 0.25, 0.05], [0, 1, 2, 3]),
    ([10, 20, 30], None, [1, 2, 3]),
    (["Checked", "Unchecked"], None, [1, 0]),
    (["No", "Yes"], [0.8, 0.2], [2, 1]),
    (["surgery", "drugs", "none given"], [0.65, 0.28, 0.07], [1, 2, 3]),
    ([1, 2, 3], [0.65, 0.28, 0.07], ["surgery", "drugs", "none given"]),
]


@pytest.mark.parametrize(("labels", "shares", "codes"), SURE)
def test_renumbered_codes_get_the_cohort_s_labels(labels, shares, codes):
    real, others = people(labels, shares), people(labels, shares, seed=1)
    study = study_of(real, recoded(real, labels, codes), recoded(others, labels, codes), others)
    copy, renumbered, plain = study.releases
    assert_copy(copy)
    np.testing.assert_array_equal(renumbered.table.clinical, plain.table.clinical)
    assert renumbered.doubts == ()


@pytest.mark.parametrize("gap", [-1, 3])
def test_the_code_that_an_encoder_gives_to_gaps_is_a_gap(gap):
    real = people([1, 2, 3, np.nan], [0.5, 0.3, 0.15, 0.05])
    study = study_of(real, real.assign(group=(real.group - 1).fillna(gap)))
    assert_copy(study.releases[0])
    assert warned(study, "codes group otherwise")


def test_codes_that_the_counts_leave_open_still_show_a_copy_and_bar_a_clearance():
    real, others, codes = people(STAGES), people(STAGES, seed=1), [3, 1, 4, 2]
    copy, fresh = study_of(real, recoded(real, STAGES, codes), recoded(others, STAGES, codes)).releases
    np.testing.assert_array_equal(copy.table.clinical, copy.real.clinical)
    assert "code group otherwise" in fresh.doubts[0]


def test_swapped_codes_are_put_back_in_a_copy_and_doubted_in_other_rows():
    real, others = people([0, 1], [0.8, 0.2]), people([0, 1], [0.8, 0.2], seed=1)
    copy, fresh = study_of(real, *(recoded(each, [0, 1], [1, 0]) for each in (real, others))).releases
    assert_copy(copy)
    assert "code group otherwise" in fresh.doubts[0]


def test_one_renamed_label_bars_a_clearance():
    release = recoded(people(STAGES, seed=1), STAGES, ["I", "II", "III", "metastatic"])
    assert "code group otherwise" in study_of(people(STAGES), release).releases[0].doubts[0]


def test_a_holdout_s_codes_are_never_guessed():
    holdout = recoded(people(STAGES, rows=100, seed=1), STAGES, [3, 1, 4, 2])
    study = study_of(people(STAGES), people(STAGES, seed=2), holdout=holdout)
    assert column(study, study.holdout, "group").min() >= len(STAGES)


@pytest.mark.parametrize("rows", [30, 300])
@pytest.mark.parametrize(
    ("labels", "shares"), [([0, 1], None), ([0, 1, 2, 3, 4, 5], [0.02, 0.3, 0.3, 0.3, 0.06, 0.02])]
)
def test_other_people_in_the_cohort_s_codes_keep_them(labels, shares, rows):
    for seed in range(0, 40, 2):
        real, others = people(labels, shares, rows, seed), people(labels, shares, rows, seed + 1)
        study = study_of(real, others)
        (release,), texts = study.releases, study.clinical[1].labels
        read = column(study, release.table, "group")[release.source_rows]
        assert [int(texts[int(code)]) for code in read] == others.group.tolist()
        assert release.doubts == ()
