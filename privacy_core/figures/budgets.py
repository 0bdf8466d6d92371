"""Differential privacy: what each generator's maker declares, and what the attacks make of it."""

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.figures import words
from privacy_core.figures.exhibits import Cell, Listing
from privacy_core.models.results import BudgetAudit


def badge(assessment: Assessment, generator: Generator) -> str:
    """Such as "ε = 3, proven"; empty without a budget."""
    budget = generator.budget
    return f"ε = {budget.declared.epsilon:g}, {'proven' if budget.proven else 'as claimed'}" if budget else ""


def proof(assessment: Assessment, generator: Generator) -> list[tuple[str, str]]:
    """What is proven apart from what was tested or claimed, each under a label; empty without a budget."""
    budget = generator.budget
    if budget and budget.proven:
        not_covered = " ".join(budget.certificates[0].not_covered)
        return [("Proven", budget.proven), ("Tested", budget.summary), ("Not covered", not_covered)]
    return [("Claimed", budget.summary)] if budget else []


def spent(assessment: Assessment) -> str:
    """The cohort's total in a sentence; empty if nothing was spent."""
    return assessment.ledger.sentence if assessment.ledger else ""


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
        [[name, *_claim(audit)] for name, audit in audits.items()],
        notes,
    )


def _claim(audit: BudgetAudit) -> list[Cell]:
    declared = audit.declared
    bounds = [
        words.NOT_MEASURED if bound is None else f"ε ≥ {bound:.2f}"
        for bound in (audit.lower_bound, audit.largest_bound)
    ]
    if audit.proven:
        outcome = "Certified", f"{audit.proven} {audit.summary}"
    else:
        outcome = words.REFUTED if audit.refuted else "The maker's claim", audit.summary
    return [(f"ε = {declared.epsilon:g}", f"δ = {declared.delta:g}"), *bounds, outcome]


def total(assessment: Assessment) -> Listing:
    title, spent = "If several models are released", assessment.total_budget
    made = [assessment.ledger.sentence] if assessment.ledger else []
    if not spent:
        return Listing(
            title, "", [], [], made or ["Fewer than two models declare a budget, so there is no total."]
        )
    refuted = [each.name for each in assessment.generators if each.budget and each.budget.refuted]
    methods = (
        ("Basic", "The plain sum", spent.basic),
        ("Advanced", "Lower only for many small budgets", spent.advanced),
        ("Tight", "By dp-accounting", spent.tight),
    )
    return Listing(
        title,
        f"Models trained on the same patients add up. Releasing all {counted(spent.models, 'model')} of "
        f"{name_list(spent.generators)} spends this much, if each budget is true. Each way of adding is "
        "valid, so read the smallest ε.",
        ["Way of adding", "Total ε", "Total δ"],
        [[(name, how), f"{each.epsilon:,.2f}", f"{each.delta:.3g}"] for name, how, each in methods if each],
        [f"The total rests on claims that were refuted: {name_list(refuted)}."] * bool(refuted)
        + [*spent.remarks, *made],
    )
