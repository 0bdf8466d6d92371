"""What a release is fit for. Each purpose goes by its worst evidence, since an average flatters."""

from dataclasses import dataclass
from typing import Literal

from privacy_core.assessment.facts import CohortFacts, Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.presentation.wording import words
from privacy_core.usefulness.contents import ReleaseFacts
from privacy_core.usefulness.contrast import Contrast
from privacy_core.usefulness.fidelity import Fidelity, tolerated_gap

Rating = Literal["fit", "partly", "unfit"]
RATINGS: tuple[Rating, ...] = ("fit", "partly", "unfit")
TITLES = ("Writing code", "Describing the cohort", "Finding genes", "Predicting an outcome")

# The largest loss that is still fit, and still partly fit.
_COLUMNS_LACKING = 0.1, 0.5
_COLUMNS_DISTORTED = 0.1, 0.3
_GENES_MISSED = 0.3, 0.7
_FALSE_FINDINGS = 0.2, 0.4
_SKILL_LOST = 0.2, 0.5
_LEAST_SKILL = 0.6  # of the cohort's model; nearer a coin toss, luck would decide the rating
_EARLIER_VERSION = "The version that saved this result did not measure it."

_Evidence = list[tuple[Rating | None, str]]


@dataclass(frozen=True)
class Purpose:
    title: str
    rating: Rating | None  # None where it was not measured
    reason: str

    @property
    def label(self) -> str:
        return self.rating.capitalize() if self.rating else words.NOT_MEASURED


def purposes(assessment: Assessment, generator: Generator) -> list[Purpose]:
    """One for each of `TITLES`."""
    cohort, fidelity, contents = assessment.cohort, generator.fidelity, generator.contents
    if not fidelity:
        return [Purpose(title, None, "Usefulness was switched off, or failed.") for title in TITLES]
    evidence = (
        _writing_code(cohort, contents),
        _describing(cohort, contents, fidelity),
        _finding_genes(cohort, fidelity.contrast, assessment.settings.contrast),
        _predicting(cohort, fidelity),
    )
    return list(map(_purpose, TITLES, evidence))


def _purpose(title: str, evidence: _Evidence) -> Purpose:
    worst = max((rating for rating, _ in evidence if rating), key=RATINGS.index, default=None)
    said = [sentence for rating, sentence in evidence if rating or not worst]
    return Purpose(title, worst, " ".join(dict.fromkeys(filter(None, said))))


def _rate(loss: float, limits: tuple[float, float]) -> Rating:
    return RATINGS[sum(round(loss, 6) > limit for limit in limits)]


def _writing_code(cohort: CohortFacts, contents: ReleaseFacts | None) -> _Evidence:
    if not contents:
        return [(None, _EARLIER_VERSION)]
    clinical, genes = len(contents.clinical), sum(layer.columns for layer in contents.layers)
    blocks = (clinical, len(cohort.clinical)), (genes, cohort.genes)
    lacking = [1 - held / whole for held, whole in blocks if whole]
    # Code for one block can still be written, so only the lack of most of both is unfit.
    rating = _rate(max(min(lacking), min(max(lacking), _COLUMNS_LACKING[1])), _COLUMNS_LACKING)
    whole = len(cohort.clinical) + cohort.genes
    held = f"{clinical + genes:,} of the" if any(lacking) else "all"
    return [(rating, f"It holds {held} {whole:,} columns.")]


def _describing(cohort: CohortFacts, contents: ReleaseFacts | None, fidelity: Fidelity) -> _Evidence:
    if not contents or fidelity.distorted is None:
        return [(None, _EARLIER_VERSION)]
    evidence: _Evidence = []
    if lacking := [name for name in cohort.clinical if name not in contents.clinical]:
        evidence.append(
            (_rate(len(lacking) / len(cohort.clinical), _COLUMNS_LACKING), f"It lacks {name_list(lacking)}.")
        )
    if distorted := [name for name in fidelity.distorted if name not in lacking]:
        # One distorted column is a wrong line in a table of the patients.
        share = max(len(distorted) / len(contents.clinical), _COLUMNS_DISTORTED[1])
        evidence.append((_rate(share, _COLUMNS_DISTORTED), f"It distorts {name_list(distorted)}."))
    if (genes := fidelity.distorted_genes or 0) > _COLUMNS_DISTORTED[0]:
        evidence.append(
            (_rate(genes, _COLUMNS_DISTORTED), f"It distorts {words.percent(genes)} of the genes.")
        )
    limit, gap = tolerated_gap(cohort.patients), fidelity.survival and fidelity.survival.gap
    if gap and gap > limit:
        evidence.append(
            (_rate(gap, (limit, 2 * limit)), f"Its survival curve is up to {100 * gap:.0f} points off.")
        )
    if all(rating == "fit" for rating, _ in evidence):
        kept = "Nearly every column" if fidelity.distorted_genes else "Every column"
        evidence.append(("fit", f"{kept} that it holds has values spread like the cohort's."))
    return evidence


def _finding_genes(cohort: CohortFacts, contrast: Contrast | None, named: str | None) -> _Evidence:
    if not contrast:
        return [(None, "No two groups were compared." if cohort.genes else "The cohort has no genes.")]
    if contrast.not_measured:
        return [(None, contrast.not_measured)]
    column, found = contrast.column or named, contrast.found
    evidence: _Evidence = [(None, f"No gene differs by {column}, even in the cohort.")]
    if contrast.recovered is not None:
        again = f"{contrast.recovered * contrast.differing:,.0f} of {counted(contrast.differing, 'gene')}"
        evidence = [
            (_rate(1 - contrast.recovered, _GENES_MISSED), f"It finds {again} differing by {column}.")
        ]
        if contrast.genes < cohort.genes * (1 - _COLUMNS_LACKING[0]):
            evidence.append(("partly", f"It holds only {contrast.genes:,} of the {cohort.genes:,} genes."))
    if contrast.unfounded:
        false = (
            f"{max(contrast.unfounded * found, 1):,.0f} of its {counted(found, 'finding')}"
            if found
            else f"{words.percent(contrast.unfounded)} of its findings"
        )
        where = "" if contrast.differing else f", in which no gene differs by {column}"
        evidence.append(
            (_rate(contrast.unfounded, _FALSE_FINDINGS), f"{false} cannot be found in the cohort{where}.")
        )
    return evidence


def _predicting(cohort: CohortFacts, fidelity: Fidelity) -> _Evidence:
    evidence: _Evidence = []
    if skill := fidelity.skill:
        evidence += _carrying_over(skill.outcome, skill.synthetic, skill.real, skill.tested_on)
    if survival := fidelity.survival:
        if survival.concordance is None or survival.real_concordance is None:
            return evidence or [
                (None, survival.not_measured or "There are too few events to test a model on.")
            ]
        evidence += _carrying_over(
            "survival", survival.concordance, survival.real_concordance, survival.tested_on
        )
        if survival.gap and survival.gap > tolerated_gap(cohort.patients):
            evidence.append(("partly", "It misjudges how long patients survive."))
    return evidence or [(None, fidelity.prediction.not_measured or "")]


def _carrying_over(outcome: str, synthetic: float, real: float, tested_on: str | None) -> _Evidence:
    if real < _LEAST_SKILL:
        return [(None, f"Even the cohort cannot predict {outcome}.")]
    rating = _rate(1 - (synthetic - 0.5) / (real - 0.5), _SKILL_LOST)
    said = f"It predicts {outcome} with a score of {synthetic:.2f}; the cohort {real:.2f}, a coin toss 0.50."
    flattered: _Evidence = [("partly", "It was tested on the patients it was made from, which flatters it.")]
    return [(rating, said), *(flattered if tested_on == "cohort" else [])]
