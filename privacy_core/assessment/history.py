"""Places a result among the attempts on its cohort, and counts the releases that its holdout has judged."""

import hashlib
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.record import Attempt, Attempts, Contents, Fingerprint, TriedGenerator
from privacy_core.assessment.result import UNDATED, Assessment
from privacy_core.protect.certificate import merged
from privacy_core.study.model import Release, Study, Table
from privacy_core.values import Array


def first_attempt(assessment: Assessment, study: Study) -> Assessment:
    """Adds the hashes by which later runs will know its tables. The assessment must have its inputs."""
    releases = {
        name: tuple(_release_hash(each) for each in study.releases if each.generator == name)
        for name in study.generators
    }
    cohort, holdout = _row_sums(study.real), [_row_sums(study.holdout)] if study.holdout else []
    contents = Contents(
        cohort=_people_hash(cohort),
        holdout=_people_hash(*holdout) if holdout else None,
        everyone=_people_hash(cohort, *holdout),
        releases=releases,
    )
    return with_earlier(assessment.model_copy(update={"attempts": Attempts(contents=contents)}), ())


def attempts_in(assessment: Assessment) -> tuple[Attempt, ...]:
    """The runs that a result knows of, oldest first. The last is its own."""
    contents = assessment.attempts.contents

    def table(role: str, content: str | None) -> Fingerprint:
        return Fingerprint(
            files=tuple(file.sha256 for file in assessment.inputs if file.role == role), content=content
        )

    def tried(name: str) -> tuple[Fingerprint, ...]:
        files = [tuple(file.sha256 for file in each) for each in assessment.release_files(name)]
        hashes = contents.releases.get(name) or [None] * len(files)
        return tuple(Fingerprint(files=one, content=other) for one, other in zip(files, hashes, strict=False))

    own = Attempt(
        created_at=assessment.created_at,
        settings=assessment.settings,
        cohort=table("cohort", contents.cohort),
        holdout=table("holdout", contents.holdout) if assessment.cohort.holdout_patients else None,
        everyone=Fingerprint(content=contents.everyone),
        generators=tuple(
            TriedGenerator(
                name=each.name,
                verdict=each.verdict,
                leak_kind=each.leak_kind,
                releases=tried(each.name),
                models=_proven_models(each),
            )
            for each in assessment.generators
        ),
    )
    return (*assessment.attempts.earlier, own)


def same_patients(one: Assessment, other: Assessment) -> bool:
    """Whether two results, or any runs before them, share their cohort, their holdout, or both split anew."""
    return any(
        run.cohort.matches(theirs.cohort)
        or run.everyone.matches(theirs.everyone)
        or _same_holdout(run, theirs)
        for run, theirs in product(attempts_in(one), attempts_in(other))
    )


def continue_history(assessment: Assessment, earlier: Sequence[Assessment]) -> Assessment:
    """Adds earlier runs, and copies the title, notes and form of the latest on these patients."""
    last = next((each for each in earlier[::-1] if same_patients(assessment, each)), assessment)
    # The answer on a domain holds only for the models that it was given for.
    is_answered = set(_proven_models(*assessment.generators)) <= set(_proven_models(*last.generators))
    answered = last if is_answered else assessment
    context = last.context.model_copy(update={"domain_is_public": answered.context.domain_is_public})
    kept = {name: getattr(last, name) for name in ("title", "author", "notes")}
    return with_earlier(assessment, earlier).model_copy(
        update=kept | {"context": context, "ledger": assessment.ledger}
    )


def _proven_models(*generators: Generator) -> tuple[str, ...]:
    proofs = (each.budget.proof for each in generators if each.budget)
    return tuple(sorted({terms.model for proof in proofs if proof for terms in proof.terms}))


def with_earlier(assessment: Assessment, results: Iterable[Assessment]) -> Assessment:
    """Adds the runs, decisions and spent budgets of those `results` that are of the same patients."""
    related = [each for each in results if same_patients(assessment, each)]
    *earlier, own = attempts_in(assessment)
    for attempt in (attempt for each in related for attempt in attempts_in(each)):
        if not any(_same_run(attempt, run) for run in (*earlier, own)):
            earlier.append(attempt)
    earlier.sort(key=lambda each: each.created_at or UNDATED)
    tried = [each for run in (*earlier, own) if _same_holdout(own, run) for each in run.generators]
    count = _different_releases(tried)
    counted = assessment.attempts.model_copy(update={"on_this_holdout": count, "earlier": tuple(earlier)})
    ledger = merged(each.ledger for each in (assessment, *related))
    updated = assessment.model_copy(update={"attempts": counted, "ledger": ledger})
    updated = updated.with_decisions(
        decision for each in (*related, assessment) for decision in each.decisions
    )
    return _with_caution(updated, assessment)


def picking_caution(assessment: Assessment, generator: Generator | None = None) -> str:
    """The warning, for the result or one generator, that runs on one holdout have tried different releases.

    The only protected model that was tried is no pick: it is drawn once, and rests on its proof.
    """
    runs = attempts_in(assessment)
    tried = [run.generators for run in runs if _same_holdout(runs[-1], run)]
    if len({model for run in tried for each in run for model in each.models}) == 1:
        if generator and _proven_models(generator):
            return ""
        tried = [tuple(each for each in run if not each.models) for run in tried]
    in_all = _different_releases([each for run in tried for each in run])
    if not any(0 < _different_releases(run) < in_all for run in tried):
        return ""
    return (
        f"{assessment.attempts.on_this_holdout:,} different releases have been tried against this holdout, in more "
        "than one run: picking the one that passes weakens the test."
    )


def _with_caution(assessment: Assessment, before: Assessment) -> Assessment:
    """Updates the picking caution among the warnings, and in each verdict that is not a leak."""
    old, new = picking_caution(before), picking_caution(assessment)

    def reworded(each: Generator) -> Generator:
        said = f"{each.summary.removesuffix(old).rstrip()} {picking_caution(assessment, each)}"
        return each.model_copy(update={"summary": said.rstrip()})

    generators = tuple(each if each.verdict == "leak" else reworded(each) for each in assessment.generators)
    warnings = tuple(filter(None, [new, *(each for each in assessment.warnings if each != old)]))
    return assessment.model_copy(update={"generators": generators, "warnings": warnings})


def _same_holdout(one: Attempt, other: Attempt) -> bool:
    return one.holdout is not None and one.holdout.matches(other.holdout)


def _same_run(one: Attempt, other: Attempt) -> bool:
    return (one.created_at, one.generators) == (other.created_at, other.generators)


def _different_releases(generators: Sequence[TriedGenerator]) -> int:
    releases = [release for generator in generators for release in generator.releases]
    return sum(not any(map(release.matches, releases[:place])) for place, release in enumerate(releases))


def _release_hash(release: Release) -> str:
    digest = hashlib.sha256()
    for values in (release.table.clinical, release.table.genes, release.source_rows):
        digest.update(np.ascontiguousarray(values).data)
    return digest.hexdigest()


def _row_sums(table: Table) -> Array:
    """A checksum of each row, the same in any order of columns and, with genes, under any clinical roles."""
    values = table.genes if len(table.genes) else table.clinical
    return values.view(f"u{values.itemsize}").sum(axis=0, dtype=np.uint64)


def _people_hash(*sums: Array) -> str:
    return hashlib.sha256(np.sort(np.concatenate(sums)).data).hexdigest()
