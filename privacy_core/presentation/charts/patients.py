"""Exhibits that show single patients. They are confidential, so the report never imports this module."""

import pandas as pd

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Cell, Chart, Listing, Spec
from privacy_core.presentation.wording import words
from privacy_core.usefulness.fidelity import Projection
from privacy_core.values import Array

MOST_LISTED = 500
_MOST_POINTS = 2_000  # of each table; a browser slows down past that


def projection(assessment: Assessment, generator: str, points: Projection | None) -> Chart:
    title = "Real and synthetic patients on one map (PCA)"
    if points is None:
        return Chart(title, "", None, [f"{words.NOT_MEASURED}. No release of {generator} was assessed."])

    def cloud(name: str, rows: Array, marker: Spec) -> Spec:
        x, y = rows[:: -(-len(rows) // _MOST_POINTS)].round(3).T.tolist()
        return style.points(name, x, y, marker | {"opacity": 0.85})

    traces = [
        cloud("Real patients", points.real, {"symbol": "circle-open", "color": style.GREY, "size": 10}),
        cloud(generator, points.synthetic, style.looks(assessment)[generator].marker(7)),
    ]
    x, y = (
        {"title": f"{order} pattern ({words.percent(share)} of the variation)", "showticklabels": False}
        for order, share in zip(("First", "Second"), points.explained, strict=True)
    )
    thinned = max(len(points.real), len(points.synthetic)) > _MOST_POINTS
    return Chart(
        title,
        "Patients who are alike lie close together. A useful release covers the same ground as the cohort. "
        "Each ring is a real patient, so this chart is confidential and stays out of the report.",
        style.figure(traces, x, y, 380),
        [f"At most {_MOST_POINTS:,} rows of each table are drawn."] if thinned else [],
    )


def exposed_list(generator: Generator, exposed: pd.DataFrame, cohort_size: int) -> Listing:
    """The rows of `Run.exposed_patients` that are marked as exposed."""
    if exposed.empty:
        why = (
            "The leak shows in the cohort as a whole, but no one patient stands out beyond chance. That does not "
            "make any of them safer."
            if generator.verdict == "leak"
            else "No attack picked out a patient beyond chance."
        )
        return Listing("No patient is listed", notes=[why])
    marks = list(exposed.select_dtypes(bool).columns.drop("Exposed"))
    rows: list[list[Cell]] = [
        [str(patient["Patient"]), ", ".join(mark for mark in marks if patient[mark]) or "A secret guessed"]
        for _, patient in exposed.head(MOST_LISTED).iterrows()
    ]
    rest = f"The first {MOST_LISTED} are listed. The download has them all."
    return Listing(
        f"{len(exposed):,} of {cohort_size:,} patients {'is' if len(exposed) == 1 else 'are'} exposed",
        "Those whom any attack exposed beyond chance, the worst off first. Others may be at risk too.",
        ["Patient", "How"],
        rows,
        [rest] if len(exposed) > MOST_LISTED else [],
    )


def beside_nearest(patient: str, columns: pd.DataFrame) -> Listing:
    """From `Run.beside_nearest`, which puts the columns that gave the patient away first."""
    if columns.empty:
        return Listing("", notes=[f"{words.NOT_MEASURED}. The search for copies did not run."])
    telling = columns["Gave away"].any()
    headings = ["Column", "Patient", "Nearest synthetic row", "Unrelated patient"]

    def row(column: "pd.Series[object]") -> list[Cell]:
        name, own, synthetic, unrelated = (str(column[heading] or "(blank)") for heading in headings)
        return [name, own, words.ALARMING + synthetic if column["Gave away"] else synthetic, unrelated]

    return Listing(
        f"What gave {patient} away" if telling else f"{patient} beside the release",
        "The unrelated patient is the one in the cohort who comes closest."
        + (" Marked values gave the patient away." if telling else " No single column stands out."),
        headings,
        [row(column) for _, column in columns.iterrows()],
    )


def completed(patient: str, columns: pd.DataFrame | None) -> Listing:
    """From `Run.completed`: what an attacker recovers of one patient, beside the same attack on an outsider."""
    if columns is None:
        return Listing("", notes=[f"{words.NOT_MEASURED}. The release has too few genes to complete."])
    found = columns.attrs
    ours, theirs = (words.percent(max(found[key], 0)) for key in ("share", "outsider_share"))
    is_peer = found["outsider_is_peer"]
    outsider = "this patient, had the generator never seen them" if is_peer else "a held-out patient"
    return Listing(
        f"What {counted(found['known_genes'], 'gene')} and the release reveal of {patient}",
        f"The attacker recovers {ours} of the variation in this patient's other genes, and {theirs} for an "
        f"outsider ({outsider}). The verdict rests on all patients, not on one pair.",
        list(columns),
        [[str(cell or "(blank)") for cell in row] for row in columns.itertuples(index=False)],
    )
