"""The formal privacy models: k-anonymity, l-diversity, t-closeness and differential privacy."""

from privacy_core.assessment.result import Assessment
from privacy_core.errors import counted, name_list
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Cell, Chart, Listing, Spec
from privacy_core.presentation.wording import budgets, words
from privacy_core.privacy_models.results import (
    Anonymity,
    BudgetAudit,
    ClassSizes,
    PrivacyModels,
    ReleaseModels,
)
from privacy_core.values import rounded_down, rounded_up

AUDIENCES = {"internal": "Colleagues in-house", "partner": "Partners under contract", "public": "The public"}
GUIDE = Listing(
    "Which model protects against what",
    "None of them enters the Privacy Score. Only a refuted ε affects the verdict.",
    ["Model", "It protects against", "It fails when"],
    [
        [
            ("k-anonymity", "Every patient looks like k − 1 others"),
            "Picking out a patient by facts that outsiders know, such as age and town.",
            "A whole group shares one secret, or the attacker knows a column that was not marked, or genes.",
        ],
        [
            ("l-diversity", "Every group holds l different secrets"),
            "Reading a patient's secret off a group that shares it.",
            "The secrets differ but mean the same, as three kinds of cancer do.",
        ],
        [
            ("t-closeness", "Every group's secrets resemble everyone's"),
            "Learning much of anything from a patient's group.",
            "The attacker knows unmarked columns. A small t also removes what researchers look for.",
        ],
        [
            ("Differential privacy", "No one patient changes the release much"),
            "Any attacker learning much about one patient, whatever else they know.",
            "ε or δ is large, it protects a sample and not a patient, or several models are released.",
        ],
    ],
)


def _release_name(models: PrivacyModels, release: ReleaseModels) -> str:
    alone = sum(each.generator == release.generator for each in models.releases) == 1
    return release.generator if alone else f"{release.generator}, replicate {release.replicate + 1}"


def tiles(table: Anonymity) -> list[tuple[str, str, str]]:
    """Each a heading, a figure and a remark."""
    usual = table.usual
    usual_k = f"{usual.lowest_k} to {usual.highest_k} is usual for {AUDIENCES[usual.audience].lower()}"
    usual_share = f"More than {words.percent(usual.most_suppressed)} is unusual"
    return [
        ("Smallest group (k)", f"{table.k:,}", usual_k),
        ("Patients who are unique", words.count(table.unique_patients), f"of {table.patients:,}"),
        (f"To leave out for k = {usual.lowest_k}", words.percent(table.share_to_suppress), usual_share),
    ]


def class_sizes(table: Anonymity) -> Chart:
    def name(sizes: ClassSizes) -> str:
        if sizes.largest is None:
            return f"{sizes.smallest}+"
        return f"{sizes.smallest}–{sizes.largest}" if sizes.largest > sizes.smallest else str(sizes.smallest)

    def bars(legend: str, colour: str, *, small: bool) -> Spec:
        shares = (
            each.patients / table.patients if (each.smallest < lowest) == small else None for each in sizes
        )
        return style.bars(legend, range(len(sizes)), shares, colour, hovers)

    lowest, sizes = table.usual.lowest_k, table.class_sizes
    hovers = [
        style.hover(f"Groups of {name(each)}", f"Patients: {words.count(each.patients)}") for each in sizes
    ]
    traces = [
        bars(f"Under the usual {lowest}", style.ALARM, small=True),
        bars(f"{lowest} or more", style.TEAL, small=False),
    ]
    x = style.ticks([name(each) for each in sizes]) | {"title": "Size of their group"}
    return Chart(
        "How large a crowd patients hide in",
        f"Rows that agree on {', '.join(table.quasi_identifiers)} form a group, in which an outsider cannot tell "
        "patients apart.",
        style.figure(traces, x, style.SHARE_AXIS | {"title": "Patients"}, 250, barmode="overlay"),
    )


def secrets(models: PrivacyModels) -> list[str]:
    """The sensitive columns."""
    return [*models.cohort.sensitive, *models.cohort.sensitive_not_measured] if models.cohort else []


def diversity(table: Anonymity) -> Listing:
    """Secrets with the same figures share a row."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for secret, each in table.sensitive.items():
        ways = f"{each.l_distinct:,}", f"{each.l_entropy:.2f}", f"{each.l_recursive:,}"
        figures = (*ways, words.decimal(each.t), words.count(each.homogeneous_patients))
        alike.setdefault(figures, []).append(secret)
    gaps = words.gap_notes(table.sensitive_not_measured.items())
    return Listing(
        "How well the groups hide each secret",
        "The l-diversity counts the secrets in the worst group: at 1, its patients are given away. The "
        "t-closeness is how far a group strays from everyone, from 0 (best) to 1.",
        ["Secret", "l (distinct)", "l (entropy)", "l (recursive)", "t", "Given away"],
        [[", ".join(names), *cells] for cells, names in alike.items()],
        gaps if alike or gaps else ["No column is marked as sensitive."],
    )


def releases(models: PrivacyModels, secret: str | None) -> Listing:
    """k of each release, and l and t for one secret."""
    rows: list[list[Cell]] = []
    gaps = []
    for release in models.releases:
        name, table = _release_name(models, release), release.anonymity
        gaps.append((name, table.sensitive_not_measured.get(secret or "") if table else release.not_measured))
        if table:
            found = table.sensitive.get(secret or "")
            spread = [f"{found.l_distinct:,}", words.decimal(found.t)] if found else [words.NOT_MEASURED] * 2
            unique = f"{words.count(table.unique_patients)} of {table.patients:,}"
            rows.append([name, f"{table.k:,}", unique, *spread])
    return Listing(
        "k, l and t of each release",
        "A unique synthetic row harms nobody by itself: go by what a join gives away.",
        ["Release", "k", "Unique rows", "l (distinct)", "t"],
        rows,
        words.gap_notes(gaps),
    )


def joins(assessment: Assessment, models: PrivacyModels, secret: str) -> Chart:
    looks, rows, gaps = style.looks(assessment), [], []
    for release in models.releases:
        name = _release_name(models, release)
        join = next((each for each in release.disclosures if each.secret == secret), None)
        if join and join.success and join.reference and join.excess:
            ours, theirs = (join.matched_success or join.success).value, join.reference.value
            remark = f"{words.percent(ours)} against {words.percent(theirs)}"
            rows.append((name, looks[release.generator], join.excess, remark))
        else:
            gaps.append((name, (join or release).not_measured or words.NO_REFERENCE))
    others = (
        "held-out patients" if models.reference_kind == "holdout" else "what other real patients give away"
    )
    key = (
        f"On the right: the share of patients given away, against {others}. Among many rows, one interval can "
        "miss 0% by chance. Joins do not enter the verdict."
    )
    return Chart(
        f"What a join gives away: “{secret}”",
        "An outsider looks up a patient who is unique in the cohort, finds matching rows in the release, and "
        "reads off the right secret. Luck does that for other people too, so only the excess is a leak.",
        style.excess_rows(rows, "Excess risk") if rows else None,
        [key, *words.gap_notes(gaps)] if rows else words.gap_notes(gaps),
    )


def declared_budgets(assessment: Assessment) -> Listing:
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
        ["Generator", "Declared", "The attacks show", "They could refute", "Outcome"],
        [[name, *_claim(assessment, audit)] for name, audit in audits.items()],
        notes,
    )


def _claim(assessment: Assessment, audit: BudgetAudit) -> list[Cell]:
    declared = audit.declared
    bounds = [
        words.NOT_MEASURED if bound is None else f"ε {sign} {rounded(bound):.2f}"
        for sign, rounded, bound in (
            ("≥", rounded_down, audit.lower_bound),
            ("<", rounded_up, audit.largest_bound),
        )
    ]
    standing = "Certified" if budgets.is_proven(assessment, audit) else "The maker's claim"
    said = " ".join(budgets.statements(assessment, audit).values())
    outcome = words.REFUTED if audit.refuted else standing, said
    return [(f"ε = {declared.epsilon:g}", f"δ = {declared.delta:g}"), *bounds, outcome]


def total_budget(assessment: Assessment) -> Listing:
    title, declared = "If several models are released", assessment.total_budget
    made = [sentence] if (sentence := budgets.spent(assessment)) else []
    if not declared:
        return Listing(title, notes=made or ["Fewer than two models declare a budget, so there is no total."])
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
