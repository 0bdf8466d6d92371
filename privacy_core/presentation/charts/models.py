"""k-anonymity, l-diversity and t-closeness, and what a join gives away. All need `privacy_models`."""

from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import dots, style
from privacy_core.presentation.charts.exhibits import Cell, Chart, Listing, Tile
from privacy_core.presentation.wording import words
from privacy_core.privacy_models.results import (
    Anonymity,
    ClassSizes,
    Disclosure,
    PrivacyModels,
    ReleaseModels,
)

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


def tables(models: PrivacyModels) -> list[tuple[str, Anonymity | None, str | None]]:
    """The cohort and each release: its name, and its figures or why there are none."""
    releases = [(_release_name(models, each), each.anonymity, each.not_measured) for each in models.releases]
    return [("The real cohort", models.cohort, models.not_measured), *releases]


def _usual(table: Anonymity) -> str:
    usual = table.usual
    return f"{usual.lowest_k} to {usual.highest_k} is usual for {AUDIENCES[usual.audience].lower()}"


def tiles(table: Anonymity) -> list[Tile]:
    usual = table.usual
    return [
        ("Smallest group (k)", f"{table.k:,}", _usual(table)),
        ("Patients who are unique", words.count(table.unique_patients), f"of {table.patients:,}"),
        (
            f"To leave out for k = {usual.lowest_k}",
            words.percent(table.share_to_suppress),
            f"More than {words.percent(usual.most_suppressed)} is unusual",
        ),
    ]


def anonymity(models: PrivacyModels) -> Listing:
    title, cohort = "k-anonymity", models.cohort
    if not cohort:
        return Listing(title, "", [], [], [f"{words.NOT_MEASURED}. {models.not_measured}"])
    rows: list[list[Cell]] = [
        [
            name,
            f"{table.k:,}, {'meets' if table.k >= table.usual.lowest_k else 'below'} the usual",
            f"{table.classes:,}",
            f"{words.count(table.unique_patients)} of {table.patients:,}",
            words.percent(table.share_to_suppress),
        ]
        for name, table, _ in tables(models)
        if table
    ]
    return Listing(
        title,
        f"Rows that agree on {', '.join(cohort.quasi_identifiers)} form a group, and k is the size of the "
        f"smallest. A k of {_usual(cohort)}.",
        ["Table", "k", "Groups", "Unique rows", f"To leave out for k = {cohort.usual.lowest_k}"],
        rows,
        [
            "A unique synthetic row harms nobody by itself: for a release, read what a join gives away.",
            *words.gap_notes((name, why) for name, _, why in tables(models)),
        ],
    )


def class_sizes(table: Anonymity) -> Chart:
    def name(sizes: ClassSizes) -> str:
        if sizes.largest is None:
            return f"{sizes.smallest}+"
        return str(sizes.smallest) + f"–{sizes.largest}" * (sizes.largest > sizes.smallest)

    lowest, places = table.usual.lowest_k, list(range(len(table.class_sizes)))
    traces = [
        {
            "type": "bar",
            "name": legend,
            "x": places,
            "y": [
                each.patients / table.patients if (each.smallest < lowest) == small else None
                for each in table.class_sizes
            ],
            "marker": {"color": colour},
            "hoverinfo": "text",
            "hovertext": [
                style.hover(f"Groups of {name(each)}", f"Patients: {words.count(each.patients)}")
                for each in table.class_sizes
            ],
        }
        for small, legend, colour in (
            (True, f"Under the usual {lowest}", style.ALARM),
            (False, f"{lowest} or more", style.TEAL),
        )
    ]
    x = {"title": "Size of their group", "tickvals": places, "ticktext": list(map(name, table.class_sizes))}
    return Chart(
        "How large a crowd patients hide in",
        "A group is the patients that an outsider cannot tell apart. Those on the left stand nearly alone.",
        style.figure(traces, x, style.SHARE_AXIS | {"title": "Patients"}, 250, barmode="overlay"),
    )


def secrets(models: PrivacyModels) -> list[str]:
    """The sensitive columns."""
    return [*models.cohort.sensitive, *models.cohort.sensitive_not_measured] if models.cohort else []


def diversity(models: PrivacyModels, secret: str) -> Listing:
    rows, gaps = [], []
    for name, table, why in tables(models):
        if table and secret in table.sensitive:
            rows.append([name, *_diversity_cells(table, secret)])
        else:
            gaps.append((name, table.sensitive_not_measured.get(secret) if table else why))
    return _diversity_table(f"l-diversity and t-closeness of “{secret}”", "Table", rows, gaps)


def diversity_by_secret(table: Anonymity) -> Listing:
    rows = [[secret, *_diversity_cells(table, secret)] for secret in table.sensitive]
    gaps = list(table.sensitive_not_measured.items())
    gaps += [("any secret", "No column is marked as sensitive.")] * (not rows and not gaps)
    return _diversity_table("How well the groups hide each secret", "Secret", rows, [*gaps])


def _diversity_cells(table: Anonymity, secret: str) -> list[Cell]:
    each = table.sensitive[secret]
    return [
        f"{each.l_entropy:.2f}",
        f"{each.l_distinct:,} of {each.values:,}",
        f"{each.l_recursive:,}",
        words.decimal(each.t),
        words.count(each.homogeneous_classes),
        words.count(each.homogeneous_patients),
    ]


def _diversity_table(
    title: str, first: str, rows: list[list[Cell]], gaps: list[tuple[str, str | None]]
) -> Listing:
    return Listing(
        title,
        "The number l counts the different secrets in the worst group, in three ways: at 1, some group gives "
        "its secret away. t is how far a group's secrets can stray from everyone's, from 0 (best) to 1.",
        [first, "Entropy l", "Distinct l", "Recursive l", "t", "Groups with one secret", "People in them"],
        rows,
        words.gap_notes(gaps),
    )


def joins(assessment: Assessment, secret: str) -> Chart:
    models, looks = assessment.privacy_models, style.looks(assessment)
    assert models
    rows, gaps = [], []
    for release in models.releases:
        name, look = _release_name(models, release), looks[release.generator]
        join = next((each for each in release.disclosures if each.secret == secret), None)
        if join and join.success and join.reference:
            shares = (
                words.percent(each.value) for each in (join.matched_success or join.success, join.reference)
            )
            details = _join_details(assessment, join)
            rows.append(dots.Row(name, look, join.excess, details, remark="{} against {}".format(*shares)))
        else:
            rows.append(dots.Row(name, look, None))
            gaps.append((name, (join.not_measured if join else release.not_measured) or words.NO_REFERENCE))
    drawn = len(gaps) < len(rows)
    key = (
        f"On the right: the share of patients given away, against the reference{words.approximate(assessment)}. "
        "Among many rows, one interval can miss 0% by chance. Joins do not enter the verdict."
    )
    return Chart(
        f"What a join gives away: “{secret}”",
        "An outsider looks up a patient who is unique in the cohort, finds matching rows in the release, and "
        "reads off the right secret. Luck does that for other people too, so only the excess is a leak.",
        dots.figure(rows, style.excess_axis(assessment)) if drawn else None,
        [key] * drawn + words.gap_notes(gaps),
    )


def _join_details(assessment: Assessment, join: Disclosure) -> list[str]:
    counts = {"Unique": join.unique, "Also matched": join.matched, "Also given away": join.disclosed}
    estimates = {
        "Given away": join.success,
        "At the reference's size": join.matched_success,
        words.reference_name(*assessment.generators): join.reference,
        f"Excess{words.approximate(assessment)}": join.excess,
    }
    return [f"{name}: {words.with_interval(each)}" for name, each in estimates.items() if each] + [
        f"{name}: {words.count(count)}" for name, count in counts.items() if count is not None
    ]
