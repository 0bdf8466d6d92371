"""The ledger knows a cohort again, holds none of its patients, and loses nothing."""

import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from privacy_core import InputError, protect, read_table
from privacy_core.protect.certificate import Terms, ledger_of
from privacy_core.protect.fingerprint import Fingerprint
from privacy_core.protect.ledger import LedgerFile, entries_on, total_of

AGE = {"age": {"range": [18, 100]}}


def cohort(seed=0, size=200, identifiers=None):
    random = np.random.default_rng(seed)
    clinical = {
        "patient_id": identifiers or [f"MRN{each}" for each in random.choice(10**7, size, replace=False)],
        "age": random.integers(20, 90, size),
        "sex": random.choice(["Female", "Male"], size),
        "days": random.integers(4_000, size=size),
    }
    return pd.DataFrame(clinical).join(pd.DataFrame(random.normal(8, 1, (size, 10)).round(4)).add_prefix("G"))


SERIAL = [f"P{number:03}" for number in range(200)]
GENES = [f"G{number}" for number in range(10)]
SAME = {
    "shuffled and rounded": lambda table: table.sample(frac=1, random_state=0).iloc[:, ::-1].round(2),
    "a tenth": lambda table: table.head(20),
    "a third of a larger one": lambda table: pd.concat([table.head(100), cohort(1)]),
    "without identifiers": lambda table: table.drop(columns="patient_id").tail(50),
    "under new identifiers": lambda table: table.assign(patient_id=cohort(2).patient_id),
    "normalised anew": lambda table: table.assign(**{name: table[name] * 2 for name in GENES}),
    "cut to one column": lambda table: table[["patient_id", "sex"]],
}


@pytest.mark.parametrize("identifiers", [None, SERIAL], ids=["hospital numbers", "serial"])
@pytest.mark.parametrize("change", SAME)
def test_a_cohort_is_known_again(change, identifiers):
    table = cohort(identifiers=identifiers)
    assert Fingerprint.of(table, "patient_id").overlap(SAME[change](table)) == "shared"


@pytest.mark.parametrize(
    ("identifiers", "columns"),
    [(None, slice(None)), (None, ["patient_id", "age"]), (None, GENES), (SERIAL, slice(None))],
)
def test_another_cohort_is_not_even_under_the_same_serial_numbers(identifiers, columns):
    ours, theirs = (cohort(seed, identifiers=identifiers).loc[:, columns] for seed in (0, 1))
    assert Fingerprint.of(ours, "patient_id" if "patient_id" in ours else None).overlap(theirs) != "shared"


def test_a_few_patients_are_not_ruled_out_of_a_table_large_enough_to_hide_them():
    biobank = cohort(size=8_000)
    assert Fingerprint.of(biobank.head(20), "patient_id").overlap(biobank) == "shared"
    assert Fingerprint.of(cohort(1), "patient_id").overlap(biobank) == "none"


def test_values_that_a_reader_could_try_one_by_one_are_not_kept():
    plain = cohort().assign(stage=lambda table: table.days % 4)[["age", "sex", "stage", "G0"]]
    assert Fingerprint.of(plain, None).values == ()


def test_a_table_too_plain_to_know_again_is_taken_to_be_the_same():
    assert Fingerprint.of(cohort()[["sex"]], None).overlap(cohort(1)) == "shared"
    genes = cohort(identifiers=SERIAL).set_index("patient_id")[GENES]
    assert Fingerprint.of(genes, "patient_id").overlap(np.log(genes)) == "shared"


def test_the_total_follows_the_patients_through_files_and_splits(tmp_path):
    cohort().to_csv(tmp_path / "a.csv", index=False)
    cohort().head(120).to_csv(tmp_path / "b.csv", sep=";", decimal=",")
    cohort().drop(columns="patient_id").to_excel(tmp_path / "c.xlsx", index=False)
    sources = [tmp_path / "a.csv", cohort(1), tmp_path / "b.csv", tmp_path / "c.xlsx", cohort()]
    assert [protect(each, AGE, 1).certificate.ledger.epsilon for each in sources] == [1, 1, 2, 3, 4]
    assert len(entries_on(LedgerFile().entries(), read_table(tmp_path / "b.csv"))) == 4


def test_the_file_is_private_and_shows_no_patient():
    made, ledger = protect(cohort(), AGE | {"sex": {"categories": ["Female", "Male"]}}, 1), LedgerFile()
    more, text = made.more(), ledger.path.read_text()
    assert not [cell for cell in ("Female", *cohort().patient_id) if cell in text]
    (entry,) = ledger.entries()
    assert entry.files == (made.certificate.sha256, more.certificate.sha256)
    assert 0.028 < entry.cohort.identifiers.chance < 0.032
    assert Fingerprint.of(cohort(), "patient_id").identifiers.bits != entry.cohort.identifiers.bits
    if os.name == "posix":
        assert [each.stat().st_mode & 0o777 for each in (ledger.path, ledger.path.parent)] == [0o600, 0o700]


def test_an_earlier_release_is_added_once_and_can_be_removed_but_not_what_was_made_here():
    elsewhere, ledger = ledger_of([Terms(model="old", epsilon=2, delta=1e-6)]), LedgerFile()
    theirs = protect(cohort(1), AGE, 8).certificate.ledger
    totals = [
        protect(cohort(), AGE, 1, earlier=each).certificate.ledger.epsilon
        for each in (elsewhere, elsewhere, theirs)
    ]
    assert totals == [3, 4, 5]
    for entry in ledger.entries():
        ledger.remove(entry)
    assert [each.terms.epsilon for each in ledger.entries()] == [8, 1, 1, 1]


def test_the_steward_is_believed_that_another_assay_under_other_identifiers_has_the_same_patients():
    first = protect(cohort(), AGE, 2).certificate.ledger
    assay = pd.DataFrame({"sample_id": [f"S{number}" for number in range(200)], "CRP": 3.0})
    assert protect(assay, {"CRP": {"range": [0, 50]}}, 1, earlier=first).certificate.ledger.epsilon == 3


def test_a_model_from_elsewhere_counts_at_the_most_that_it_is_said_to_cost():
    ledger = LedgerFile()
    for epsilon in (1, 8, 2):
        ledger.adopt([Terms(model="old", epsilon=epsilon, delta=1e-6)], cohort())
    assert total_of(ledger.entries()).epsilon == 8
    assert ledger_of(Terms(model="old", epsilon=1, delta=delta) for delta in (1e-6, 0.01)).delta == 0.01


WRITER = """
import os, pathlib
import pandas as pd
from privacy_core.protect.certificate import Terms
from privacy_core.protect.ledger import LedgerFile
table = pd.DataFrame({"patient_id": [f"P{number}" for number in range(50)]})
print("ready", flush=True)
for number in range(16):
    if number == 15:  # dies under the lock, with the new content written and not yet in place
        pathlib.Path.replace = lambda *_: os._exit(9)
    terms = Terms(model=f"theirs{number}", epsilon=1, delta=1e-6, patient_column="patient_id")
    print(LedgerFile().record(terms, table, "0" * 64).epsilon, flush=True)
"""


def test_two_writers_each_see_all_before_them_and_a_crash_leaves_the_ledger_whole_and_unlocked():
    table = pd.DataFrame({"patient_id": [f"P{number}" for number in range(50)]})

    def record(number):
        terms = Terms(model=f"ours{number}", epsilon=1, delta=1e-6, patient_column="patient_id")
        return LedgerFile().record(terms, table, "0" * 64).epsilon

    with subprocess.Popen([sys.executable, "-c", WRITER], stdout=subprocess.PIPE, text=True) as other:
        assert other.stdout.readline() == "ready\n"
        totals = [*map(record, range(15)), *map(float, other.stdout)]
    assert (other.returncode, sorted(totals)) == (9, list(range(1, 31)))
    assert record(15) == len(LedgerFile().entries()) == 31


@pytest.mark.parametrize("end", [-9, 0], ids=["cut short", "emptied"])
def test_a_damaged_ledger_is_kept_and_nothing_is_made(end):
    protect(cohort(), AGE, 1)
    path = LedgerFile().path
    path.write_bytes(damaged := path.read_bytes()[:end])
    with pytest.raises(InputError, match="is damaged"):
        protect(cohort(), AGE, 1)
    assert path.read_bytes() == damaged
