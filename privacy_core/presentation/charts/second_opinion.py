"""Anonymeter's results beside ours."""

import re

from privacy_core.errors import counted
from privacy_core.presentation.charts.exhibits import Cell, Listing
from privacy_core.presentation.wording import words
from privacy_core.second_opinion.results import SecondOpinion
from privacy_core.stats.results import Result

ABOUT = (
    "Anonymeter is the open-source tool that many committees know by name. Its own code repeats singling out, "
    "linkability and inference as a check on ours. It has no membership attack and does not enter the verdict."
)
_AGREEMENT = {True: "Agree", False: "Differ", None: "Not compared"}


def scope(opinion: SecondOpinion) -> str:
    if opinion.declined:
        return f"Anonymeter was not run. {opinion.declined}"
    size = (
        f"{counted(opinion.patients, 'patient')}, {counted(len(opinion.clinical), 'clinical column')} and "
        f"{counted(opinion.genes, 'gene')}, with each generator's first release"
    )
    if opinion.mode == "full":
        return f"Anonymeter {opinion.version} ran the full protocol on {size}. The risk charts show it too."
    return (
        f"Anonymeter {opinion.version} and our attacks both ran on a slice: {size}. A slice checks the tools "
        "against each other; its rates are not the risk of the whole release."
    )


def tally(opinion: SecondOpinion) -> Listing:
    rows = [
        [each.name, *(str(sum(pair.agree is state for pair in each.comparisons)) for state in _AGREEMENT)]
        for each in opinion.generators
    ]
    caption = (
        "The number of attacks on which they agree, meaning that chance can explain any gap between them."
    )
    return Listing("How often they agree", caption, ["Generator", *_AGREEMENT.values()], rows)


def comparisons(opinion: SecondOpinion, generator: str) -> Listing:
    pairs = next(each.comparisons for each in opinion.generators if each.name == generator)
    name = words.configuration if opinion.mode == "full" else words.attack
    rows: list[list[Cell]] = []
    for pair in sorted(pairs, key=lambda pair: pair.agree is not False):
        outcome = _AGREEMENT[pair.agree], "" if pair.agree else pair.explanation
        rows.append([name(pair.anonymeter), _success(pair.ours), _success(pair.anonymeter), outcome])
    explained = (pair.explanation for pair in pairs if pair.agree and pair.explanation)
    reasons = [sentence for each in explained for sentence in re.split(r"(?<=\.) (?=[A-Z])", each)]
    notes = [f"Why small gaps remain: {' '.join(dict.fromkeys(reasons))}"] if reasons else []
    return Listing("Attack by attack", "", ["Attack", "Cohort Audit", "Anonymeter", "Outcome"], rows, notes)


def _success(result: Result | None) -> Cell:
    found = result and result.success
    return (words.percent(found.value), words.interval(found)) if found else (words.NOT_MEASURED, "")
