"""Differential privacy: what each generator's maker declares, and what the attacks make of it."""

from privacy_core.assessment.certified import total_spent
from privacy_core.assessment.result import Assessment
from privacy_core.errors import name_list
from privacy_core.privacy_models.results import BudgetAudit, Proof

_DOMAIN = {
    True: "The steward states that its columns, ranges and scaling were chosen without looking at these patients.",
    False: "Its columns, ranges or scaling were chosen by looking at these patients, which voids the proof.",
    None: "Nobody has stated that its columns, ranges and scaling were chosen without looking at these patients, "
    "so it is judged by its tests alone.",
}
_LONGEST_NAME = 80


def badge(assessment: Assessment, audit: BudgetAudit) -> str:
    """Such as "ε = 3, proven"."""
    return f"ε = {audit.declared.epsilon:g}, {'proven' if is_proven(assessment, audit) else 'as claimed'}"


def spent(assessment: Assessment) -> str:
    """The cohort's total as of now, in a sentence; empty if nothing was spent."""
    total = total_spent(assessment)
    return total.sentence if total else ""


def is_proven(assessment: Assessment, audit: BudgetAudit) -> bool:
    """It has a proof, which the form does not void."""
    return audit.proof is not None and assessment.context.domain_is_public is not False


def statements(assessment: Assessment, audit: BudgetAudit | None) -> dict[str, str]:
    """What is proven apart from what was tested or claimed, each under a label; empty without a budget."""
    if not audit:
        return {}
    if not audit.proven:
        return {"Claimed": audit.summary}
    if not audit.proof:
        claim = f"ε = {audit.declared.epsilon:g} is only a claim"
        return {"Claimed": f"Version 1.1 took its certificate on trust, so {claim}. {audit.summary}"}
    domain = _DOMAIN[assessment.context.domain_is_public]
    if not is_proven(assessment, audit):
        return {"Not proven": domain, "Tested": audit.summary}
    return {"Proven": audit.proven, "Rests on": f"{_origin(audit.proof)} {domain}", "Tested": audit.summary}


def _origin(proof: Proof) -> str:
    source = "It was made here, as the ledger shows."
    if proof.vouched_by:
        source = f"It was made elsewhere, and {proof.vouched_by[:_LONGEST_NAME]} vouches for its certificate."
    columns = {each.patient_column[:_LONGEST_NAME]: None for each in proof.terms if each.patient_column}
    unit = f"Patients were told apart by {name_list(columns)}." if columns else "Each row is one patient."
    return f"{source} {unit}"
