"""Differential privacy: what each generator's maker declares, and what the attacks make of it."""

from privacy_core.assessment.certified import total_spent
from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.presentation.charts.exhibits import Cell, Listing
from privacy_core.presentation.wording import words
from privacy_core.privacy_models.results import BudgetAudit, Proof
from privacy_core.protect.certificate import NOT_COVERED

_DOMAIN = {
    True: "The steward states that its columns, ranges and scaling were chosen without looking at these patients.",
    False: "Its columns, ranges or scaling were chosen by looking at these patients, which voids the proof.",
    None: "Nobody has stated that its columns, ranges and scaling were chosen without looking at these patients, "
    "so it is judged by its tests alone.",
}
_LONGEST_NAME = 80


def badge(assessment: Assessment, generator: Generator) -> str:
    """Such as "ε = 3, proven"; empty without a budget."""
    if not generator.budget:
        return ""
    standing = "proven" if _holds(assessment, generator.budget) else "as claimed"
    return f"ε = {generator.budget.declared.epsilon:g}, {standing}"


def proof(assessment: Assessment, generator: Generator) -> list[tuple[str, str]]:
    """What is proven apart from what was tested or claimed, each under a label; empty without a budget."""
    return _statements(assessment, generator.budget) if generator.budget else []


def spent(assessment: Assessment) -> str:
    """The cohort's total as of now, in a sentence; empty if nothing was spent."""
    total = total_spent(assessment)
    return total.sentence if total else ""


def _holds(assessment: Assessment, audit: BudgetAudit) -> bool:
    return audit.proof is not None and assessment.context.domain_is_public is not False


def _statements(assessment: Assessment, audit: BudgetAudit) -> list[tuple[str, str]]:
    domain = _DOMAIN[assessment.context.domain_is_public]
    if not audit.proven:
        return [("Claimed", audit.summary)]
    if not audit.proof:
        trusted = (
            f"Version 1.1 took its certificate on trust, so ε = {audit.declared.epsilon:g} is only a claim."
        )
        return [("Claimed", f"{trusted} {audit.summary}")]
    if not _holds(assessment, audit):
        return [("Not proven", domain), ("Tested", audit.summary)]
    return [
        ("Proven", audit.proven),
        ("Rests on", f"{_origin(audit.proof)} {domain}"),
        ("Tested", audit.summary),
        ("Not covered", " ".join(NOT_COVERED)),
    ]


def _origin(proof: Proof) -> str:
    source = "It was made here, as the ledger shows."
    if proof.vouched_by:
        source = f"It was made elsewhere, and {proof.vouched_by[:_LONGEST_NAME]} vouches for its certificate."
    columns = dict.fromkeys(
        each.patient_column[:_LONGEST_NAME] for each in proof.terms if each.patient_column
    )
    unit = f"Patients were told apart by {name_list(columns)}." if columns else "Each row is one patient."
    return f"{source} {unit}"


def claims(assessment: Assessment) -> Listing:
    audits = {each.name: each.budget for each in assessment.generators if each.budget}
    notes = [
        f"{name}: {remark}"
        for name, audit in audits.items()
        for remark in (*audit.remarks, audit.not_measured)
        if remark
    ]
    if undeclared := [each.name for each in assessment.generators if not each.budget]:
        notes.append(f"No differential privacy is declared for {name_list(undeclared)}.")
    return Listing(
        "Declared differential privacy",
        "A smaller ε promises more, and one of 10 or more promises next to nothing. δ should be far below "
        f"1/{assessment.cohort.patients:,}. The membership attacks can refute a claim, but never confirm it.",
        ["Generator", "Declared", "The attacks show", "Most they could show", "Outcome"],
        [[name, *_claim(assessment, audit)] for name, audit in audits.items()],
        notes,
    )


def _claim(assessment: Assessment, audit: BudgetAudit) -> list[Cell]:
    declared = audit.declared
    bounds = [
        words.NOT_MEASURED if bound is None else f"ε ≥ {bound:.2f}"
        for bound in (audit.lower_bound, audit.largest_bound)
    ]
    said = " ".join(text for label, text in _statements(assessment, audit) if label != "Not covered")
    if _holds(assessment, audit):
        outcome = "Certified", said
    else:
        outcome = words.REFUTED if audit.refuted else "The maker's claim", said
    return [(f"ε = {declared.epsilon:g}", f"δ = {declared.delta:g}"), *bounds, outcome]


def total(assessment: Assessment) -> Listing:
    title, declared = "If several models are released", assessment.total_budget
    made = [sentence] if (sentence := spent(assessment)) else []
    if not declared:
        return Listing(
            title, "", [], [], made or ["Fewer than two models declare a budget, so there is no total."]
        )
    refuted = [each.name for each in assessment.generators if each.budget and each.budget.refuted]
    doubts = [f"The total rests on claims that were refuted: {name_list(refuted)}."] if refuted else []
    methods = (
        ("Basic", "The plain sum", declared.basic),
        ("Advanced", "Lower only for many small budgets", declared.advanced),
        ("Tight", "By dp-accounting", declared.tight),
    )
    return Listing(
        title,
        f"Models trained on the same patients add up. Releasing all {counted(declared.models, 'model')} of "
        f"{name_list(declared.generators)} spends this much, if each budget is true. Each way of adding is "
        "valid, so read the smallest ε.",
        ["Way of adding", "Total ε", "Total δ"],
        [[(name, how), f"{each.epsilon:,.2f}", f"{each.delta:.3g}"] for name, how, each in methods if each],
        [*doubts, *declared.remarks, *made],
    )
