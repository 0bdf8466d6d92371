"""What omics tools write: count files, annotated matrices, several columns a sample, and long tables."""

import numpy as np
import pandas as pd
import pytest

from privacy_core import read_table
from privacy_core.errors import InputError
from privacy_core.tables import are_stacked
from privacy_core.tables.origin import origin_of
from tests.tables.forms import csv, load, parse, written, zipped

SAMPLES = [f"K{n:02}" for n in range(1, 9)]
GENES = [f"ENSG{n * 37:011}" for n in range(20)]
COUNTS = pd.DataFrame(np.random.default_rng(0).poisson(300, (8, 20)), SAMPLES, GENES)
CLINICAL = csv(pd.DataFrame({"sample_id": SAMPLES, "age": range(50, 58)}))


def assert_counts(table, expected=COUNTS):
    frame = table.frame.set_index(table.frame.attrs["identifier"]).drop(columns="age", errors="ignore")
    assert frame.sort_index().to_dict("split") == expected.to_dict("split")


def tsv(frame, **how):
    return frame.to_csv(sep="\t", **how)


@pytest.mark.parametrize(
    "path",
    [
        "aligned/{}.sorted.bam",
        "/data/star/{}_Aligned.sortedByCoord.out.bam",
        "star/{}Aligned.out.bam",
        "tophat/{}/accepted_hits.bam",
        "C:\\runs\\run7_{}_L001.trimmed.hg38.bam",
    ],
)
def test_columns_named_after_bam_files_find_their_samples(path):
    place = pd.DataFrame({"Chr": "1", "Start": 1, "End": 9, "Strand": "+", "Length": 9}, GENES)
    counts = tsv(place.join(COUNTS.T.rename(columns=path.format)), index_label="Geneid")
    assert_counts(load({"clinical.csv": CLINICAL, "counts.txt": counts}))


def htseq(counts):
    return tsv(pd.concat([counts, pd.Series({"__no_feature": 90, "__ambiguous": 7})]), header=False)


def star(counts):
    counts = pd.concat([pd.Series({"N_unmapped": 90, "N_noFeature": 7}), counts])
    return tsv(pd.concat([counts, counts // 2, counts // 3], axis=1), header=False)


def gdc(counts):
    table = pd.DataFrame({"gene_name": "ZNF1", "unstranded": counts, "tpm_unstranded": counts / 7})
    table = pd.concat([pd.DataFrame({"unstranded": {"N_unmapped": 90}}), table])[table.columns]
    return "# gene-model: GENCODE v36\n" + tsv(table, index_label="gene_id")


def salmon(counts):
    table = pd.DataFrame({"Length": 900, "EffectiveLength": 750.5, "TPM": counts / 7, "NumReads": counts})
    return tsv(table, index_label="Name")


def rsem(counts):
    table = pd.DataFrame({"transcript_id(s)": "T1,T2", "length": 9.5, "expected_count": counts, "TPM": 1.5})
    return tsv(table, index_label="gene_id")


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("{}.htseq.counts", htseq),
        ("{}ReadsPerGene.out.tab", star),
        ("{}.rna_seq.augmented_star_gene_counts.tsv", gdc),
        ("{}/quant.sf", salmon),
        ("{}.genes.results", rsem),
        ("batch2_{}_final.csv", lambda counts: counts.to_csv(index_label="gene", header=["count"])),
    ],
)
def test_a_file_for_each_sample_gives_a_patient_each(name, write):
    files = {name.format(sample): write(counts) for sample, counts in COUNTS.iterrows()}
    table = load(files | {"clinical.csv": CLINICAL})
    assert_counts(table)
    assert "Each of 8 files was read as one sample" in table.warnings[0]
    assert not are_stacked([parse(content, name) for name, content in files.items()])
    assert_counts(load({"counts.zip": zipped(files), "clinical.csv": CLINICAL}))


def test_a_sample_is_named_after_its_folder_where_its_file_has_a_tool_s_name(tmp_path):
    for sample, counts in COUNTS.iterrows():
        (tmp_path / sample).mkdir()
        (tmp_path / sample / "quant.sf").write_text(salmon(counts))
    assert read_table(sorted(tmp_path.glob("*/quant.sf")))["sample_id"].tolist() == SAMPLES


@pytest.mark.parametrize("turn", [pd.DataFrame.transpose, pd.DataFrame.copy])
def test_a_counter_s_summary_rows_are_not_genes(turn):
    table = COUNTS.assign(N_unmapped=9, X__no_feature=8, Unassigned_NoFeatures=7)
    assert_counts(load({"counts.tsv": tsv(turn(table))}))


@pytest.mark.parametrize(
    "annotations",
    [
        {"Locus ID": range(7000, 7020), "Cytoband": "1p36"},
        {"Chromosome": 1, "Genomic_Coordinate": range(20)},
        {"Genlänge": range(9000, 9020), "Anteil GC": 0.41},
        {"Nummer": range(290, 310), "Beschreibung": [f"zinc finger {n}" for n in range(20)]},
        {"Mean": COUNTS.mean(), "baseMean": COUNTS.mean()},
    ],
    ids=lambda annotations: next(iter(annotations)),
)
def test_columns_that_describe_the_genes_are_not_patients(annotations):
    table = pd.DataFrame(annotations, GENES).join(COUNTS.T)
    assert_counts(load({"matrix.tsv": tsv(table, index_label="gene_id")}))


def test_a_sample_with_a_name_of_its_own_is_still_a_sample():
    counts = COUNTS.rename(index={"K01": "Anna"})
    assert_counts(load({"matrix.tsv": tsv(counts.T, index_label="gene_id")}), counts)


@pytest.mark.parametrize(
    ("label", "wanted", "others"),
    [
        ("Protein IDs", "LFQ intensity {}", ["Intensity {}", "Razor + unique peptides {}"]),
        ("Protein.IDs", "LFQ.intensity.{}", ["Intensity.{}", "iBAQ.{}"]),
        ("Protein", "{} Intensity", ["{} Spectral Count", "{} Unique Intensity"]),
        ("TargetID", "{}.AVG_Beta", ["{}.Detection Pval", "{}.Intensity"]),
        ("gene_id", "{}_counts", ["{}_FPKM"]),
        ("ID_REF", "{}", ["{} Detection Pval"]),
        ("ID_REF", "{}", ["Detection Pval {}"]),
        ("ID_REF", "{}", ["Detection.{}"]),
        ("ID_REF", "{}", ["p-value_{}"]),
        ("TargetID", "AVG_Beta {}", ["Detection Pval {}"]),
        ("TargetID", "{}.AVG_Beta", ["{}.Detection Pval"]),
    ],
)
def test_of_several_columns_for_each_sample_one_is_read(label, wanted, others):
    measures = [(COUNTS.T + 1).rename(columns=other.format) for other in others]
    table = pd.concat([*measures, COUNTS.T.rename(columns=wanted.format)], axis=1)
    if label.startswith("Protein"):
        table = table.assign(Peptides=4, Score=30.5, Reverse="", id=range(20), Evidence="1;2;3")
    assert_counts(load({"table.txt": tsv(table, index_label=label)}))


@pytest.mark.parametrize("measures", [["Beta_value"], ["Beta_value", "Gene_Symbol", "Chromosome"]])
def test_tcga_s_two_header_rows(measures):
    cells = {
        "Beta_value": COUNTS.T,
        "Gene_Symbol": COUNTS.T.map(lambda _: "TP53"),
        "Chromosome": COUNTS.T * 0,
    }
    table = pd.concat([cells[measure][sample] for sample in SAMPLES for measure in measures], axis=1)
    second = "\t".join(["Composite Element REF", *measures * len(SAMPLES)])
    first, rest = tsv(table, index_label="Hybridization REF").split("\n", 1)
    assert_counts(load({"table.txt": f"{first}\n{second}\n{rest}"}))


def long(sample, assay, value):
    return COUNTS.rename_axis(sample).reset_index().melt(sample, var_name=assay, value_name=value)


@pytest.mark.parametrize("write", [csv, pd.DataFrame.to_parquet, lambda table: written(table.to_excel)])
@pytest.mark.parametrize(
    "names", [("SampleID", "Assay", "NPX"), ("Probe", "Gen", "Wert"), ("muestra", "ensayo", "medida")]
)
def test_a_long_table_is_made_wide(names, write):
    table = load({"long": write(long(*names)[[names[1], names[0], names[2]]])})
    assert_counts(table)
    assert "is a long table" in table.warnings[0]


def test_a_long_table_keeps_what_describes_a_sample_and_drops_what_describes_an_assay():
    table = long("SampleID", "Assay", "NPX").sample(frac=1, random_state=0)
    table = table.assign(
        age=table.SampleID.str[1:].astype(int), OlinkID="O" + table.Assay, LOD=np.arange(160) % 3
    )
    frame = parse(csv(table)).frame.set_index("SampleID").sort_index()
    assert frame[GENES].to_numpy().tolist() == COUNTS.to_numpy().tolist()
    assert frame.drop(columns=GENES).to_dict("list") == {"age": list(range(1, 9))}
    assert len(parse(csv(table), orientation="patients_in_rows").frame) == 160


def test_a_long_table_with_visits_has_a_row_for_each():
    table = long("patient_id", "test", "value")
    twice = pd.concat([table.assign(visit=1), table.assign(visit=2, value=table.value + 1)])
    frame = parse(csv(twice)).frame
    assert frame[frame.visit == 2][GENES].to_numpy().tolist() == (COUNTS + 1).to_numpy().tolist()
    with pytest.raises(InputError, match="long table with several rows for one patient_id and test"):
        parse(csv(twice.drop(columns="visit")))


@pytest.mark.parametrize("occasion", ["visit", "Termin"])
def test_visits_are_not_assays(occasion):
    table = pd.DataFrame({"patient_id": np.repeat(SAMPLES, 5), occasion: list("ABCDE") * 8, "bmi": range(40)})
    assert parse(csv(table)).frame.shape == (40, 3)


def test_visits_that_name_a_test_keep_their_other_columns():
    table = pd.DataFrame({"patient_id": np.repeat(SAMPLES, 3), "test": ["CT", "MRI", "PET"] * 8})
    assert parse(csv(table.assign(result=range(24)))).frame.shape == (8, 4)
    assert parse(csv(table.assign(result=range(24), response=list("abcd") * 6))).frame.shape == (24, 4)


def test_formats_name_their_layer():
    gistic = pd.DataFrame({"Locus ID": 7, "Cytoband": "1p36"}, GENES).join(COUNTS.T)
    probes = COUNTS.T.set_axis([f"cg{n:08}" for n in range(20)])
    files = [tsv(gistic, index_label="Gene Symbol"), tsv(probes), csv(long("SampleID", "Assay", "NPX"))]
    layers = [origin_of(parse(content).frame).blocks[0].layer for content in files]
    assert layers == ["copy number", "methylation", "proteins"]
