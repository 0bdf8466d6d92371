from pathlib import Path

import pytest

from privacy_core.assessment.record import Context
from privacy_core.presentation.wording.recommendation import TABLE, recommend
from privacy_core.stats.results import Risk, Risks


def limits(attributes=0.2, membership=0.2):
    highs = {"records": 0.01, "attributes": attributes, "membership": membership}
    return Risks(
        **{
            kind: Risk(value=0, low=0, high=high, established=False, form="upper_limit")
            for kind, high in highs.items()
            if high is not None
        }
    )


def advice(assessment, context, migrated_from=None, **fields):
    cleared = {"verdict": "no_leak_found", "leak_kind": None, "budget": None, "risks": limits()}
    generator = assessment.generators[0].model_copy(update=cleared | fields)
    found = assessment.model_copy(update={"context": Context(**context), "migrated_from": migrated_from})
    return str(recommend(found, generator))


SITUATIONS = (
    "Open, taking part sensitive",
    "Open, not sensitive",
    "Controlled, taking part sensitive",
    "Controlled, not sensitive",
)
OPEN = {"access": "open", "participation_sensitive": False}
CONTROLLED = {"access": "controlled", "participation_sensitive": False}
MEMBERSHIP = {"verdict": "leak", "leak_kind": "membership"}


@pytest.mark.parametrize(
    ("fields", "context", "words"),
    [
        ({}, {}, "Prefer controlled access"),
        ({}, {}, "assumes that access is open and that taking part is sensitive"),
        ({}, OPEN, "The tests support"),
        ({}, OPEN, "holdout having been cut before training"),
        ({}, CONTROLLED, "names no controls"),
        ({"risks": limits(membership=0.201)}, OPEN, "Not yet for open release"),
        ({"risks": limits(membership=0.201)}, OPEN, "a leak of membership of up to 21%. Hold out more"),
        ({"risks": limits(membership=0.342)}, OPEN, "of up to 35%"),
        ({"risks": limits(attributes=None)}, {}, "Not ruled out: any leak of attributes"),
        ({"risks": limits(attributes=0.4)}, CONTROLLED, "The tests support"),
        ({"verdict": "inconclusive"}, CONTROLLED, "not release it yet"),
        ({"migrated_from": 2}, CONTROLLED, "not release it yet"),
        (MEMBERSHIP, {"access": "controlled"}, "as you would real patient data"),
        (MEMBERSHIP, CONTROLLED, "may allow controlled access"),
        (MEMBERSHIP | {"risks": limits(attributes=None)}, CONTROLLED, "as you would real patient data"),
        (MEMBERSHIP | {"migrated_from": 2}, CONTROLLED, "as you would real patient data"),
    ],
)
def test_the_recommendation_follows_the_evidence_and_the_context(assessment, fields, context, words):
    assert words in advice(assessment, context, **fields)


def test_the_docs_print_the_table():
    page = (Path(__file__).parents[2] / "docs/brief.md").read_text(encoding="utf-8")
    rows = [[cell.strip() for cell in line.strip("|").split("|")] for line in page.splitlines()]
    start = next(place for place, row in enumerate(rows) if tuple(row[1:]) == SITUATIONS) + 2
    printed = [row[1:] for row in rows[start : start + len(TABLE)]]
    assert printed == [[each.headline for each in row] for row in TABLE.values()]
