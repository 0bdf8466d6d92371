"""A small cohort, and writers of it in each form that stewards keep."""

import gzip
import io
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from privacy_core.tables import RawFile, ReadOptions, join_files, read_file

CLINICAL = ["sex", "age", "stage", "treatment", "relapse", "weight"]
GENES = ["TP53", "EGFR", "KRAS", "HLA-A", "MYC", "BRCA1", "CD8A", "PTEN", "GAPDH", "ESR1", "MKI67", "1000_at"]


def make_cohort(seed=0, patients=20):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "patient_id": [f"{number:05}" for number in rng.choice(9000, patients, replace=False) + 1000],
            "sex": rng.choice(["Female", "Male"], patients),
            "age": rng.integers(20, 90, patients).astype(float),
            "stage": rng.choice(["I", "II; early", "III, late", "métastasé"], patients),
            "treatment": rng.choice(["None", "Chemo"], patients),
            "relapse": rng.choice(["True", "False"], patients),
            "weight": rng.normal(75, 10, patients).round(1),
            **{gene: rng.normal(6, 2, patients) for gene in GENES},
        }
    )
    frame.loc[[1, 4], "weight"] = np.nan
    frame.loc[[2], "stage"] = np.nan
    return frame


def parse(content, name="table.csv", **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(RawFile(name, content), ReadOptions(**options))


def load(files):
    return join_files([parse(content, name) for name, content in files.items()])


def csv(frame, **how):
    return frame.to_csv(**{"index": False, **how})


def written(write):
    stream = io.BytesIO()
    write(stream)
    return stream.getvalue()


def zipped(members):
    def write(stream):
        with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in members.items():
                archive.writestr(name, content)

    return written(write)


def matrix(frame):
    """Genes in rows, with the patients in another order."""
    return frame.set_index("patient_id")[GENES].iloc[::-1].T.rename_axis(columns=None)


def beside_clinical(frame, name, content):
    return {name: content, "clinical.csv": csv(frame[["patient_id", *CLINICAL]])}


def xls(frame):
    book = pytest.importorskip("xlwt").Workbook()
    sheet = book.add_sheet("cohort")
    for row, cells in enumerate([list(frame.columns), *frame.to_numpy().tolist()]):
        for column, cell in enumerate(cells):
            if not pd.isna(cell):
                sheet.write(row, column, cell)
    return written(book.save)


def xlsx_with_notes(frame):
    def write(stream):
        with pd.ExcelWriter(stream, engine="openpyxl") as book:
            pd.DataFrame({"About": ["Exported for the audit"]}).to_excel(book, sheet_name="Notes")
            frame.to_excel(book, sheet_name="Cohort", index=False, startrow=2, startcol=1)
            book.sheets["Cohort"]["A1"] = "Cohort of 2024"

    return written(write)


def cbioportal(frame):
    def clinical(table):
        comments = ["#" + "\t".join(cells) for cells in (table.columns, table.columns)]
        comments += ["#" + "\t".join([word] * table.shape[1]) for word in ("STRING", "1")]
        return "\n".join(comments) + "\n" + csv(table, sep="\t", na_rep="[Not Available]")

    samples = pd.DataFrame({"PATIENT_ID": frame.patient_id, "SAMPLE_ID": [f"S-{n}" for n in frame.index]})
    expression = matrix(frame.assign(patient_id=samples.SAMPLE_ID))
    expression.insert(0, "Entrez_Gene_Id", range(7157, 7157 + len(GENES)))
    return {
        "data_mrna.txt": expression.to_csv(sep="\t", index_label="Hugo_Symbol"),
        "data_clinical_patient.txt": clinical(
            frame[["patient_id", *CLINICAL]].rename(columns={"patient_id": "PATIENT_ID"})
        ),
        "data_clinical_sample.txt": clinical(samples.sample(frac=1, random_state=0)),
    }


def gct_2(frame):
    table = matrix(frame)
    table.insert(0, "Description", "na")
    return f"#1.2\n{len(GENES)}\t{len(frame)}\n" + table.to_csv(sep="\t", index_label="Name")


def gct_3(frame):
    table = frame.set_index("patient_id").T
    table.insert(0, "entrez", ["na"] * len(CLINICAL) + list(range(len(GENES))))
    sizes = f"{len(GENES)}\t{len(frame)}\t1\t{len(CLINICAL)}"
    return f"#1.3\n{sizes}\n" + table.to_csv(sep="\t", index_label="id", na_rep="na")


def geo(frame):
    def line(label, cells):
        return "\t".join([label, *(f'"{cell}"' for cell in cells)]) + "\n"

    # As in GEO, a missing characteristic moves the later ones up.
    told = [
        [f"{key}: {value}" for key, value in row.dropna().items()] for _, row in frame[CLINICAL].iterrows()
    ]
    lines = [
        line("!Series_title", ["A study, of sorts"]),
        "\n",
        line("!Sample_geo_accession", frame.patient_id),
    ]
    for place in range(len(CLINICAL)):
        lines.append(line("!Sample_characteristics_ch1", [[*cells, "", ""][place] for cells in told]))
    table = matrix(frame).to_csv(sep="\t", index_label="ID_REF", quoting=2)
    return "".join(lines) + f"!series_matrix_table_begin\n{table}!series_matrix_table_end\n"


def feature_counts(frame):
    table = matrix(frame).rename(columns="aligned/{}.bam".format)
    for name, value in {
        "Length": 1735,
        "Strand": "+;+",
        "End": "9;30",
        "Start": "1;20",
        "Chr": "1;1",
    }.items():
        table.insert(0, name, value)
    return '# Program:featureCounts v2.0.1; Command:"featureCounts" "-a" "genes.gtf"\n' + table.to_csv(
        sep="\t", index_label="Geneid"
    )


def through_disk(write):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table"
        write(str(path))
        return path.read_bytes()


def h5ad(frame, sparse=False):
    anndata = pytest.importorskip("anndata")
    from scipy.sparse import csr_matrix

    values = frame[GENES].to_numpy()
    data = anndata.AnnData(
        csr_matrix(values) if sparse else values,
        obs=frame.set_index("patient_id")[CLINICAL].astype({"stage": "category"}),
        var=pd.DataFrame(index=GENES),
    )
    return through_disk(data.write_h5ad)


def readstat(frame, writer, **how):
    write = getattr(pytest.importorskip("pyreadstat"), writer)
    legal = frame.rename(columns={"HLA-A": "HLA_A", "1000_at": "X1000_at"}).fillna({"stage": ""})
    return through_disk(lambda path: write(legal, path, **how))


def labelled(frame, writer):
    coded = frame.assign(sex=frame.sex.map({"Female": 1, "Male": 2}))
    return readstat(coded, writer, variable_value_labels={"sex": {1: "Female", 2: "Male"}})


def r_csv(frame):
    rows = frame.assign(relapse=frame.relapse.str.upper()).set_axis(frame.index + 1)
    return rows.to_csv(na_rep="NA", quoting=2).replace('"NA"', "NA")


def with_indicator(frame):
    return frame.assign(missingindicator_weight=frame.weight.isna() * 1).fillna({"weight": 75.0})


# Each reads back as the cohort, value for value.
EXACT_FORMS = {
    "csv": lambda f: {"a.csv": csv(f)},
    "tsv": lambda f: {"a.tsv": csv(f, sep="\t")},
    "spaces": lambda f: {"a.txt": csv(f, sep=" ", na_rep="NA")},
    "decimal commas": lambda f: {"a.csv": csv(f, sep=";", decimal=",")},
    "quoted decimal commas": lambda f: {"a.csv": csv(f, decimal=",")},
    "all quoted": lambda f: {"a.csv": csv(f, quoting=1)},
    "gzip": lambda f: {"a.csv.gz": gzip.compress(csv(f).encode())},
    "zip": lambda f: {"a.zip": zipped({"data/a.csv": csv(f), "__MACOSX/data/._a.csv": "\0"})},
    "BOM and CRLF": lambda f: {"a.csv": csv(f, lineterminator="\r\n").encode("utf-8-sig")},
    "CR": lambda f: {"a.csv": csv(f, lineterminator="\r")},
    "UTF-16": lambda f: {"a.txt": csv(f, sep="\t", lineterminator="\r\n").encode("utf-16")},
    "Windows-1252": lambda f: {"a.csv": csv(f).encode("cp1252")},
    "title": lambda f: {"a.csv": "Cohort, as of May\nExported by,Records\n\n" + csv(f)},
    "sep line": lambda f: {"a.csv": "sep=;\n" + csv(f, sep=";")},
    "empty rows": lambda f: {"a.csv": csv(f).replace("\n", "\n\n", 3) + ",,,\n  \n"},
    "stray spaces": lambda f: {"a.tsv": csv(f, sep="\t").replace("\t", " \t ")},
    "trailing separator": lambda f: {"a.csv": csv(f).replace("\n", ",\n")},
    "pasted end to end": lambda f: {"a.csv": csv(f[:9]) + csv(f[9:])},
    "pandas row numbers": lambda f: {"a.csv": f.reset_index(names="Unnamed: 0").to_csv()},
    "pandas row names": lambda f: {"a.csv": f.set_index("patient_id").rename_axis(None).to_csv()},
    "write.table": lambda f: {
        "a.txt": f.set_index("patient_id").to_csv(sep=" ", index_label=False, na_rep="NA", quoting=2)
    },
    "xlsx": lambda f: {"a.xlsx": xlsx_with_notes(f)},
    "xls": lambda f: {"a.xls": xls(f)},
    "ods": lambda f: {"a.ods": written(lambda out: f.to_excel(out, engine="odf", index=False))},
    "Parquet": lambda f: {"a.parquet": f.set_index("patient_id").to_parquet()},
    "zipped Parquet": lambda f: {"a.zip": zipped({"a.parquet": f.to_parquet()})},
    "Feather": lambda f: {"a.feather": written(f.to_feather)},
    "genes named last": lambda f: beside_clinical(f, "genes.csv", csv(matrix(f).assign(gene=GENES))),
    "genes in rows": lambda f: beside_clinical(f, "genes.csv", matrix(f).to_csv()),
    "genes in rows, write.table": lambda f: beside_clinical(
        f, "genes.txt", matrix(f).add_prefix("X").to_csv(sep="\t", index_label=False)
    ),
    "genes in rows, Parquet": lambda f: beside_clinical(f, "genes.parquet", matrix(f).to_parquet()),
    "all in rows": lambda f: {"a.csv": f.set_index("patient_id").T.to_csv(index_label="feature")},
    "two batches": lambda f: {"a.csv": csv(f[:7]), "b.csv": csv(f[7:].iloc[:, ::-1])},
    "cBioPortal": cbioportal,
    "GCT 1.2": lambda f: beside_clinical(f, "a.gct", gct_2(f)),
    "GCT 1.3": lambda f: {"a.gct": gct_3(f)},
    "GEO": lambda f: {"GSE1_series_matrix.txt": geo(f)},
    "featureCounts": lambda f: beside_clinical(f, "counts.txt", feature_counts(f)),
    "h5ad": lambda f: {"a.h5ad": h5ad(f)},
    "sparse h5ad": lambda f: {"a.h5ad": h5ad(f, sparse=True)},
}

# These keep the values in place, under names that the format allows.
RENAMING_FORMS = {
    "SPSS": lambda f: {"a.sav": labelled(f, "write_sav")},
    "Stata": lambda f: {"a.dta": labelled(f, "write_dta")},
    "SAS": lambda f: {"a.xpt": readstat(f, "write_xport")},
    "make.names": lambda f: {"a.csv": csv(f.rename(columns={"HLA-A": "HLA.A", "1000_at": "X1000_at"}))},
}

# These are the cohort again only once names and spellings are matched.
RESPELLING_FORMS = {
    "write.csv": lambda f: {"a.csv": r_csv(f)},
    "case and order": lambda f: {"a.csv": csv(f.rename(columns=str.upper).iloc[:, ::-1])},
    "spellings": lambda f: {
        "a.csv": csv(f.assign(sex=f.sex.str.lower() + " ", relapse=(f.relapse == "True") * 1))
    },
    "missing indicator": lambda f: {"a.csv": csv(with_indicator(f))},
    "no identifier": lambda f: {"a.csv": csv(f.drop(columns="patient_id"))},
}
