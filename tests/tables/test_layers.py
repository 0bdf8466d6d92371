"""Lists of mutations, and several layers with the same genes."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import Settings
from privacy_core.errors import InputError
from privacy_core.study.build import build_study
from privacy_core.study.sheet import Sheet
from privacy_core.tables.origin import origin_of
from tests.tables.forms import GENES, csv, load, parse

PATIENTS = [f"P{n:02}" for n in range(12)]
CLINICAL = csv(pd.DataFrame({"patient_id": PATIENTS, "age": range(50, 62)}))
RNG = np.random.default_rng(0)
EXPRESSION = pd.DataFrame(RNG.normal(8, 2, (12, 12)).round(2), PATIENTS, GENES)
COPIES = pd.DataFrame(RNG.integers(-2, 3, (12, 12)), PATIENTS, GENES)


def maf(*hits):
    rows = [f"{gene}\t17\t{7_000 + at}\tMissense_Mutation\t{who}" for at, (who, gene) in enumerate(hits)]
    header = "Hugo_Symbol\tChromosome\tStart_Position\tVariant_Classification\tTumor_Sample_Barcode"
    return "\n".join(["#version 2.4", header, *rows])


def layers(table):
    return {block.layer: block.columns[0] for block in origin_of(table.frame).blocks}


def matrix(table):
    return table.T.to_csv(index_label="gene")


def test_a_maf_is_a_one_for_each_mutated_gene_and_a_patient_that_it_lacks_has_none():
    hits = maf(("P03", "TP53"), ("P01", "KRAS"), ("P03", "TP53"), ("P01", "TP53"))
    table = load({"calls.txt": hits, "clinical.csv": CLINICAL})
    assert table.frame["patient_id"].tolist() == PATIENTS
    assert np.flatnonzero(table.frame["TP53"]).tolist() == [1, 3]
    assert table.frame["KRAS"].tolist() == [0, 1, *[0] * 10]
    assert layers(table) == {"mutations": "TP53"}
    assert "does not list 10 patients" in table.warnings[0]


def test_a_maf_for_each_sample():
    frame = load({"a.maf": maf(("P01", "KRAS")), "b.maf": maf(("P02", "MYC"), ("P02", "EGFR"))}).frame
    assert frame.to_numpy().tolist() == [["P01", 1, 0, 0], ["P02", 0, 1, 1]]


def test_a_list_under_other_names_keeps_its_clinical_columns():
    hits = pd.DataFrame({"patient_id": list("AB") * 6, "age": [50, 60] * 6, "gene": GENES, "effect": "stop"})
    frame = parse(csv(hits.assign(vaf=range(12)))).frame
    assert frame.to_numpy().tolist() == [["A", 50, *[1, 0] * 6], ["B", 60, *[0, 1] * 6]]
    # Clinical tables that name each patient's mutation.
    for clinical in (hits.assign(patient_id=PATIENTS), hits.assign(gene=["BRCA1", "BRCA2"] * 6)):
        assert parse(csv(clinical)).frame.shape == (12, 4)


def test_a_list_s_clinical_column_is_not_repeated_for_the_patients_that_it_lacks():
    hits = pd.DataFrame(
        {"patient_id": ["P00", "P01"] * 6, "age": [50, 51] * 6, "gene": GENES, "effect": "stop"}
    )
    assert list(load({"c.csv": CLINICAL, "hits.csv": csv(hits)}).frame) == ["patient_id", "age", *GENES]


def test_a_release_s_maf_gets_the_cohort_s_genes():
    cohort = load({"rna.csv": matrix(EXPRESSION), "m.maf": maf(("P01", "KRAS"), ("P02", "MYC"))}).frame
    release = Sheet(parse(maf(("S1", "MYC"))).frame, "", Settings(), Sheet(cohort, "", Settings())).frame
    assert release.iloc[:, 1:].to_dict("list") == {"mutations:MYC": [1], "mutations:KRAS": [0]}


@pytest.mark.parametrize("write", [matrix, lambda table: table.to_csv(index_label="patient_id")])
@pytest.mark.parametrize("names", [("data_mrna.txt", "data_CNA.txt"), ("a.csv", "b.csv")])
@pytest.mark.parametrize("order", [1, -1])
def test_two_layers_with_the_same_genes_get_the_same_names_whatever_the_files(write, names, order):
    files = [*zip(names, map(write, (EXPRESSION, COPIES[::-1])), strict=True), ("clinical.csv", CLINICAL)]
    table = load(dict(files[::order]))
    frame = table.frame.sort_values("age")
    assert frame[GENES].to_numpy().tolist() == EXPRESSION.to_numpy().tolist()
    assert frame[[f"copy number:{gene}" for gene in GENES]].to_numpy().tolist() == COPIES.to_numpy().tolist()
    assert layers(table) == {"expression": "TP53", "copy number": "copy number:TP53"}


def test_three_files_become_a_study_s_three_layers():
    def table(*hits):
        files = {"c.csv": CLINICAL, "a.csv": matrix(EXPRESSION), "b.csv": matrix(COPIES), "m.txt": maf(*hits)}
        return load(files).frame

    real, release = table(*zip(PATIENTS, GENES, strict=True)), table(("P01", "MYC"), ("P02", "KRAS"))
    study = build_study(real, [("g", "release", release)], settings=Settings())
    places = {layer.name: layer.places for layer in study.layers}
    assert {name: len(each) for name, each in places.items()} == dict.fromkeys(
        ("expression", "copy number", "mutations"), 12
    )
    assert study.releases[0].table.genes[places["mutations"]].sum() == 2


def test_layers_of_one_kind_are_named_by_their_files():
    table = load({"ctgan_tumour.csv": matrix(EXPRESSION), "ctgan_blood.csv": matrix(EXPRESSION + 1)})
    assert layers(table) == {"tumour": "tumour:TP53", "blood": "blood:TP53"}


def test_batches_of_two_layers_find_their_own():
    parts = [EXPRESSION[:6], COPIES[:6], COPIES[6:], EXPRESSION[6:]]
    frame = load({f"{at}.csv": matrix(part) for at, part in enumerate(parts)}).frame
    assert frame["TP53"].tolist() == EXPRESSION["TP53"].tolist()
    assert frame["copy number:TP53"].tolist() == COPIES["TP53"].tolist()


@pytest.mark.parametrize("again", [EXPRESSION[:9], EXPRESSION[::-1]])
def test_the_same_values_again_are_not_another_layer(again):
    with pytest.raises(InputError, match="same columns and some of the same patients"):
        load({"a.csv": matrix(EXPRESSION), "b.csv": matrix(again)})
