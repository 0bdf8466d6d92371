"""Small made-up tables, as the (name, bytes) pairs that an upload gives."""

import io
import zipfile

import numpy as np
import pandas as pd

from pages.server.arrivals import drop
from pages.server.workspace import Workspace
from privacy_core.assessment.trial_runs import read_plan

SMALL_RUN = {
    "predicates": 200,
    "max_attempts": 5_000,
    "proportions": [1.0],
    "widths": [3],
    "anonymeter": "off",
    "gene_counts": False,
}


def patients(seed, rows=40, genes=60):
    rng = np.random.default_rng(seed)
    clinical = {
        "patient_id": [f"P{seed}-{row:03}" for row in range(rows)],
        "sex": rng.choice(["F", "M"], rows),
        "age": rng.integers(20, 90, rows),
        "relapse": rng.choice(["yes", "no"], rows),
    }
    expression = pd.DataFrame(rng.normal(8, 1, (rows, genes)).round(4)).add_prefix("GENE")
    return pd.concat([pd.DataFrame(clinical), expression], axis=1)


def csv(name, frame, **options):
    return name, frame.to_csv(index=False, **options).encode()


def halves(stem, frame):
    """A clinical file, and a matrix with genes in rows and the patients in another order."""
    matrix = frame.set_index("patient_id").filter(like="GENE")[::-1].T.rename_axis("gene").reset_index()
    return [csv(f"{stem}_clinical.csv", frame.iloc[:, :4]), csv(f"{stem}_expression.csv", matrix)]


def zipped(name, *files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for member, content in files:
            archive.writestr(member, content)
    return name, buffer.getvalue()


def trial_releases(folder, names="abcde", rows=100):
    """For each training table among these files, new patients that carry its mark and tell of nobody."""
    plan = read_plan("plan.json", dict(folder)["plan.json"])
    return [
        csv(f"{name}.csv", mark.applied(patients(seed, rows)))
        for seed, (name, mark) in enumerate(zip(names, plan.marks, strict=True), 20)
    ]


def loaded(space=None, cohort=None, release=None):
    space = space or Workspace()
    drop(space, "cohort", [csv("real.csv", patients(0) if cohort is None else cohort)])
    drop(space, "release", [csv("ctgan_0.csv", patients(1) if release is None else release)])
    space.change(**SMALL_RUN)
    return space
