"""Which charts and tables the report shows, and the words that lead into them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from privacy_core.assessment.result import Assessment
from privacy_core.attacks.registry import ATTACKS
from privacy_core.attacks.spec import Criterion
from privacy_core.presentation.charts import (
    budgets,
    comparison,
    curves,
    grids,
    lookalikes,
    membership,
    models,
    opinion,
    science,
)
from privacy_core.presentation.charts.exhibits import Chart, Listing
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.report.criteria import QUESTIONS, strongest_attacks
from privacy_core.presentation.report.subsets import gene_set_chart, group_charts
from privacy_core.presentation.wording import verdicts

# A committee reads on paper: past these, the report says how many more the saved result holds.
_MOST_SECRETS = 12
_MOST_GENE_SETS = 6
_MOST_SENSITIVE = 4
_EVERY = "The sections above follow the strongest attack of each kind. This is how each of them did."
_AUC = (
    " This is not among the three European criteria, but where genes are shared it is often the largest leak. "
    "Success is given as the AUC: how often a member stands out more than someone else does."
)


@dataclass(frozen=True)
class Chapter:
    title: str
    lead: str
    exhibits: Sequence[Chart | Listing] = ()


def chapters(assessment: Assessment) -> dict[str, Chapter]:
    """By their anchors, in the report's order."""
    return {
        **{each.lower().replace(" ", "-"): _criterion(assessment, each) for each in QUESTIONS},
        "methods": Chapter(
            "Every attack on every generator",
            _EVERY,
            [replace(grids.by_attack(View(assessment, "excess")), title="")],
        ),
        "groups": _groups(assessment),
        "comparison": _comparison(assessment),
        "anonymeter": _second_opinion(assessment),
        "models": _privacy_models(assessment),
    }


def _criterion(assessment: Assessment, criterion: Criterion) -> Chapter:
    view, lead = View(assessment), QUESTIONS[criterion]
    table = strongest_attacks(assessment, criterion)
    exhibits: list[Chart | Listing] = [table]
    for spec in (spec for spec in ATTACKS.values() if spec.criterion == criterion and table.rows):
        exhibits.append(curves.risk_chart(view, spec.name))
        if spec.is_auc:
            lead += _AUC
            exhibits += [membership.recognised(assessment), membership.roc(view)]
            if any(each.remeasured for each in assessment.generators):
                exhibits.append(curves.risk_chart(view, spec.name, remeasured=True))
    if criterion == "Inference" and table.rows:
        exhibits.append(grids.by_secret(View(assessment, "excess"), most=_MOST_SECRETS))
    return Chapter(criterion, lead, exhibits)


def _groups(assessment: Assessment) -> Chapter:
    sets = list(dict.fromkeys(found.name for each in assessment.generators for found in each.gene_sets))
    panels = [gene_set_chart(assessment, name) for name in sets[:_MOST_GENE_SETS]]
    groups = group_charts(assessment)
    lead = (
        "An average can hide a group that is worse off, and unusual patients are often the easiest to find."
    )
    lead += " An attacker may also hold only a panel of genes." if sets else ""
    lead += "" if groups else " No attack gave a result to split by group."
    lead += _the_rest(len(sets), _MOST_GENE_SETS, "gene sets")
    return Chapter(
        "Groups of patients and panels of genes" if sets else "Groups of patients", lead, [*groups, *panels]
    )


def _comparison(assessment: Assessment) -> Chapter:
    several = len(verdicts.ranked(assessment)) > 1
    exhibits: list[Chart | Listing] = [comparison.trade_off(assessment), comparison.fidelity(assessment)]
    exhibits += science.exhibits(assessment)
    if several:
        exhibits += [grids.pairwise(assessment, measure) for measure in ("worst_leak", "privacy_score")]
    lead = "A release is worth sharing only if it both protects patients and keeps what researchers need."
    return Chapter(
        "Comparison of the generators" if several else "Privacy against usefulness", lead, exhibits
    )


def _second_opinion(assessment: Assessment) -> Chapter:
    title, found = "Anonymeter's second opinion", assessment.second_opinion
    if not found:
        return Chapter(title, f"{opinion.ABOUT} It was not run for this report.")
    lead = f"{opinion.ABOUT} {opinion.scope(found)}"
    if not found.generators:
        return Chapter(title, lead)
    tally, chart, differing = (
        opinion.tally(found),
        opinion.agreement(assessment, found),
        opinion.disagreements(found),
    )
    if differing.rows:
        return Chapter(title, lead, [tally, chart, differing])
    return Chapter(title, lead, [replace(tally, notes=[*tally.notes, *differing.notes]), chart])


def _privacy_models(assessment: Assessment) -> Chapter:
    found = assessment.privacy_models
    lead = "These are formal measures that committees and contracts often ask for, such as k-anonymity."
    exhibits: list[Chart | Listing] = [models.GUIDE]
    if found:
        exhibits.append(models.anonymity(found))
        exhibits += [models.class_sizes(found.cohort)] if found.cohort else []
        secrets = models.secrets(found)
        lead += _the_rest(len(secrets), _MOST_SENSITIVE, "sensitive columns")
        exhibits += _explained_once([models.diversity(found, secret) for secret in secrets[:_MOST_SENSITIVE]])
        exhibits += _explained_once(
            [models.joins(assessment, secret) for secret in secrets[:_MOST_SENSITIVE]]
        )
        exhibits.append(lookalikes.sparsity(found.sparsity))
        blocks = dict.fromkeys(board.block for board in found.scoreboard)
        exhibits += _explained_once([lookalikes.scoreboard(found.scoreboard, block) for block in blocks])
        exhibits.append(lookalikes.release_scoreboard(assessment))
    else:
        why = "failed: see the warnings" if assessment.settings.privacy_models else "were switched off"
        lead += f" Apart from differential privacy they were not measured, because they {why}."
    exhibits.append(budgets.claims(assessment))
    exhibits += [budgets.total(assessment)] if assessment.total_budget else []
    return Chapter("Privacy models", lead, exhibits)


def _explained_once(alike: Sequence[Chart | Listing]) -> list[Chart | Listing]:
    return [
        replace(exhibit, caption="") if place and exhibit.caption == alike[0].caption else exhibit
        for place, exhibit in enumerate(alike)
    ]


def _the_rest(count: int, most: int, noun: str) -> str:
    if count <= most:
        return ""
    return f" Of {count:,} {noun}, the first {most} are shown here; the saved result holds them all."
