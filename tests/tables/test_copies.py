"""A misread file makes a copy look private, so each form is followed through to the verdict."""

from dataclasses import replace

import pytest

from privacy_core import Settings, assess, read_table
from tests.tables.forms import EXACT_FORMS, RENAMING_FORMS, RESPELLING_FORMS, csv, load, make_cohort

FORMS = EXACT_FORMS | RENAMING_FORMS | RESPELLING_FORMS
# These give `assess` just what a plain CSV file does, so that one is assessed for them all.
LIKE_CSV = [
    *(
        "tsv",
        "spaces",
        "decimal commas",
        "quoted decimal commas",
        "all quoted",
        "gzip",
        "zip",
        "BOM and CRLF",
    ),
    *("CR", "UTF-16", "Windows-1252", "sep line", "empty rows", "stray spaces", "trailing separator", "xls"),
    *("pasted end to end", "pandas row numbers", "Parquet", "zipped Parquet", "Feather", "two batches"),
]
QUICK = Settings(
    predicates=100, max_attempts=5_000, proportions=(1.0,), widths=(3,), fidelity=False, gene_counts=False
)


def assert_found_to_be_a_copy(cohort, release):
    (generator,) = assess(cohort, {"copy": release}, settings=QUICK).generators
    assert generator.verdict == "leak"
    assert "copied" in [finding.kind for finding in generator.findings]
    assert generator.copied.value == 1
    singled_out = [r.success.value for r in generator.results if "singling" in r.attack and r.success]
    assert singled_out
    assert min(singled_out) > 0.95


@pytest.mark.parametrize("form", LIKE_CSV)
def test_a_form_gives_the_frame_and_origin_of_a_plain_csv_file(form):
    table, plain = (load(FORMS[each](make_cohort())) for each in (form, "csv"))
    assert table.data.equals(plain.data)
    parts = tuple(part for part in table.origin.parts if not part.where.startswith("the names of"))
    assert replace(table.origin, parts=parts) == plain.origin


@pytest.mark.parametrize(("seed", "form"), [each for each in enumerate(FORMS) if each[1] not in LIKE_CSV])
def test_a_copy_is_still_a_copy_after_a_trip_through(form, seed):
    cohort = make_cohort(seed, 20 + seed % 21)
    shuffled = cohort.sample(frac=1, random_state=0, ignore_index=True)
    assert_found_to_be_a_copy(load({"cohort.csv": csv(cohort)}).frame, load(FORMS[form](shuffled)).frame)


@pytest.mark.parametrize(
    ("files", "genes"),
    [("leukemia_full/*", 12_625), ("formats/cbioportal/*", 6), ("formats/leukemia.gct.gz", 12_564)],
)
def test_public_cohorts_can_be_assessed_as_they_are(shared_data, files, genes):
    cohort = read_table(sorted(shared_data.glob(files)))
    assessment = assess(cohort, {"copy": cohort.sample(frac=1, random_state=0)}, settings=QUICK)
    assert assessment.cohort.genes == genes
    assert "copied" in [finding.kind for finding in assessment.generators[0].findings]
