"""The annex to the brief: the evidence on one release, and the record of the run."""

import base64
import shlex
from collections.abc import Iterable, Iterator

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.history import picking_caution
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.storage import settings_to_json
from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS
from privacy_core.presentation.charts import second_opinion
from privacy_core.presentation.report import brief, evidence
from privacy_core.presentation.report.markup import document
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.choice import candidates, recommended
from privacy_core.stats.groups import SMALLEST_GROUP
from privacy_core.stats.results import Result, strength
from privacy_core.values import Estimate


def render_report(assessment: Assessment, name: str | None = None, *, is_stale: bool = False) -> str:
    """The annex on the generator called `name`. Raises InputError if there is none.

    Without a name it opens with every generator's findings, and then gives the evidence on the leading one.
    """
    generator = candidates(assessment)[0] if name is None else assessment.generator(name)
    results = evidence.tested(generator)
    subsets = [(f"{each.group} (by {each.column})", each.result) for each in generator.groups]
    subsets += [(f"Gene set: {each.name}", result) for each in generator.gene_sets for result in each.results]
    return document(
        "annex.html",
        **brief.content(assessment, generator, is_stale),
        is_on_all=name is None and len(assessment.generators) > 1,
        is_recommended=generator in recommended(assessment),
        attacks=_strongest((ATTACKS[each.attack].title, each) for each in results),
        methods=_strongest(
            (words.attack_name(each.method), each) for each in results if each.method and words.is_auc(each)
        ),
        secrets=_strongest((each.secret, each) for each in results if each.secret and each.success),
        subsets=_strongest(pair for pair in subsets if pair[1].success),
        curves=list(_curves(generator)),
        specs=[*ATTACKS.values(), *COPY_CHECKS.values()],
        opinion=second_opinion,
        smallest_group=SMALLEST_GROUP,
        warnings=_warnings(assessment, None if name is None else generator),
        command=repeating_command(assessment),
        settings_file=base64.b64encode(settings_to_json(assessment.settings).encode()).decode(),
    )


def _strongest(labelled: Iterable[tuple[str, Result]]) -> list[tuple[str, Result]]:
    """The strongest result under each label, the strongest of all first."""
    best: dict[str, Result] = {}
    for label, result in sorted(labelled, key=lambda pair: strength(pair[1]), reverse=True):
        best.setdefault(label, result)
    return list(best.items())


def _curves(generator: Generator) -> Iterator[tuple[str, str, list[tuple[str, Estimate]]]]:
    """For each attack, the excess of its strongest way as the attacker knows more: title, axis and points."""
    for attack in ATTACKS:
        ways: dict[tuple[str | None, ...], list[Result]] = {}
        for each in generator.pooled:
            if each.attack == attack and each.excess:
                ways.setdefault((each.method, each.secret, words.layer(each)), []).append(each)
        # Against peers an excess is a lower limit, which a line would pass off as an estimate.
        lines = [line for line in ways.values() if len(line) > 1 and generator.reference_kind != "peer"]
        if line := max(lines, key=lambda line: max(map(strength, line)), default=None):
            line.sort(key=lambda each: each.width or each.proportion or 0)
            points = [(_knowledge(each), each.excess) for each in line if each.excess]
            if line[0].width:
                yield ATTACKS[attack].title, "Columns in one description", points
            else:
                yield words.attack(line[0]), "Genes known" if line[0].known_genes else "Columns used", points


def _knowledge(result: Result) -> str:
    count = result.width or result.known_genes
    return f"{count:,}" if count else words.proportion(result.proportion or 1)


def _warnings(assessment: Assessment, generator: Generator | None) -> list[str]:
    """For one generator, without those that name only other generators' files."""
    if generator is None:
        return list(assessment.warnings)
    inapplicable = "" if picking_caution(assessment, generator) else picking_caution(assessment)

    def applies(warning: str) -> bool:
        owners = {file.generator or file.trial_of for file in assessment.inputs if file.name in warning}
        return warning != inapplicable and (not owners or bool(owners & {None, generator.name}))

    return list(filter(applies, assessment.warnings))


def repeating_command(assessment: Assessment) -> str:
    """For a POSIX shell, in the folder that holds the files."""
    lines = ["cohort-audit assess --settings settings.json --out result.json"]
    flags = {"cohort": "--real", "holdout": "--holdout"}
    lines += [
        f"{flags[file.role]} {shlex.quote(file.name)}" for file in assessment.inputs if file.role in flags
    ]
    for generator in assessment.generators:
        files = [file.name for file in assessment.inputs if file.generator == generator.name]
        # A release kept in several files is named after them all. A refused one has no name but its file's.
        joined = [name.split(" + ") for name in generator.replicates if name not in files]
        releases = dict.fromkeys(
            next(("+".join(each) for each in joined if file in each), file) for file in files
        )
        lines += ["--synthetic " + shlex.quote(f"{generator.name}={release}") for release in releases]
        if generator.reference_kind == "trials" or any(
            file.trial_of == generator.name for file in assessment.inputs
        ):
            lines.append("--trials " + shlex.quote(f"{generator.name}=FOLDER"))
        if generator.budget and (proof := generator.budget.proof) and proof.vouched_by:
            lines.append("--vouch " + shlex.quote(f"{generator.name}={proof.vouched_by}"))
    clinical = ",".join(map(_as_csv_cell, assessment.cohort.clinical))
    return " \\\n  ".join([*lines, f"--clinical {shlex.quote(clinical)}"])


def _as_csv_cell(name: str) -> str:
    return '"' + name.replace('"', '""') + '"' if set(name) & set(',"\n') else name
