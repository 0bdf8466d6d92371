"""Every part of the product gives one answer for one identifier, and for one file's name."""

import numpy as np
import pandas as pd
import pytest

from privacy_core.errors import InputError
from privacy_core.names.assays import assay_of
from privacy_core.names.identifiers import MASK, join_key, masked, patient_key, search_code, telling_codes
from privacy_core.protect.patients import first_rows
from privacy_core.settings import Settings
from privacy_core.study.preview import CohortPreview
from privacy_core.tables import RawFile, join_files, read_file
from tests.study.cohorts import cohort, fresh, study_of


def joined(**files):
    return join_files(
        [
            read_file(RawFile(f"{name}.csv", frame.to_csv(index=False).encode()))
            for name, frame in files.items()
        ]
    )


@pytest.mark.parametrize(
    ("one", "other", "equal"),
    [
        ("PT-01", "pt.01", [True, True, True]),
        ("01005", "1005.0", [True, True, False]),
        ("X1005", "1005", [False, True, False]),
        ("PT-01", "PT1", [False, False, True]),
        ("1-11", "11-1", [False, False, True]),
        ("PT-01", "PT-02", [False, False, False]),
    ],
)
def test_the_degrees_of_strictness(one, other, equal):
    assert [key(one) == key(other) for key in (patient_key, join_key, search_code)] == equal


def test_a_whole_tcga_barcode_is_found_within_a_text():
    barcode = "TCGA-A2-A04P-01A-31R-A034-07"
    assert masked(f"ctgan without_{barcode}", telling_codes([barcode])) == f"ctgan {MASK}"


def test_two_spellings_are_one_patient_in_a_cohort_a_protected_release_a_join_and_a_holdout():
    real = cohort(genes=0)
    respelt = real.patient_id.str.lower().str.replace("-", ".")
    twice = pd.concat([real, real.assign(patient_id=respelt)], ignore_index=True)
    assert CohortPreview(twice, Settings()).patients == len(first_rows(twice, "patient_id")) == len(real)
    assert len(joined(a=real, b=pd.DataFrame({"patient_id": respelt, "dose": 1.5})).frame) == len(real)
    with pytest.raises(InputError, match="shares 60 patients"):
        study_of(real, fresh(genes=0), holdout=cohort(genes=0, seed=2).assign(patient_id=respelt))


@pytest.mark.parametrize(
    ("file", "assay"),
    [
        ("metabolomics_counts.csv", "metabolites"),
        ("protein_expression.tsv", "proteins"),
        ("protein_coding_counts.csv", "expression"),
        ("miRNA_tpm.csv", "microRNA"),
        ("data_log2CNA.txt", "copy number"),
        ("permutation.csv", None),
    ],
)
def test_a_file_names_its_assay(file, assay):
    assert assay_of(file) == assay


def test_the_reader_and_the_study_agree_on_a_file_s_assay():
    real = cohort()
    counts = pd.DataFrame(np.random.default_rng(0).poisson(50, (60, 30))).add_prefix("M")
    table = joined(cohort=real, metabolomics_counts=counts.assign(patient_id=real.patient_id))
    assert [block.layer for block in table.origin.blocks] == ["metabolites"]
    layers = CohortPreview(table.frame, Settings()).columns.layer
    assert set(layers[counts.columns]) == {"metabolites"}
