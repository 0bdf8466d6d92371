"""Results broken down by attack, secret, gene set, group or column, and generators head to head."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.curves import secrets, shown_results
from privacy_core.presentation.charts.exhibits import Chart, Measure, Spec, View
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.presentation.wording.verdicts import ranked
from privacy_core.stats.results import GroupRisk, Result, strength

_MOST_GROUPS = 12
_FAINTEST = 0.15  # the shade of the smallest leak
_SHADES = (
    (0, style.faded(style.TEAL, 0.7)),
    (0.5, style.faded(style.GREY, 0.08)),
    (0.55, style.faded(style.ALARM, 0.15)),
    (1, style.faded(style.ALARM, 0.7)),
)
_NOT_RUN = f"{words.NOT_MEASURED}. {words.NOT_RUN}"
_Cells = Iterable[tuple[str, str, Result]]  # each result after its row and its column
_Columns = Mapping[str, Generator]  # each column's heading, and whose results stand under it


@dataclass(frozen=True)
class _Square:
    shade: float | None  # 1 is worst and -1 best; None is grey
    text: str
    hover: str


def by_attack(view: View) -> Chart:
    """A row for each attack and method, at its strongest over proportions, secrets and layers."""

    def name(result: Result) -> str:
        method = f": {words.in_sentence(words.attack_name(result.method))}" if result.method else ""
        return words.attack_name(result.attack) + method

    cells = (
        (name(result), each.name, result)
        for attack in view.assessment.settings.attacks
        for each in view.generators
        for result in words.published(shown_results(each))
        if result.attack == attack
    )
    lead = "Each cell is the attack's strongest setting, so even a harmless release scores a little by luck."
    return _risk_grid("Every attack on every generator", lead, cells, _columns(view), view.measure)


def by_secret(view: View) -> Chart:
    """A row for each secret, those with the best evidence of a leak first."""
    largest = view.assessment.settings.proportions[-1]
    cells = (
        (secret, each.name, result)
        for secret in secrets(view.assessment)
        for each in view.generators
        for result in each.pooled
        if result.secret == secret
        and not result.further
        and (result.proportion == largest or result.established)
    )
    lead = f"Each clinical column is in turn the secret, guessed from the {words.known(view.assessment)}."
    return _risk_grid("Which secrets can be guessed", lead, cells, _columns(view), view.measure)


def by_gene_set(view: View, name: str) -> Chart:
    sets = {each.name: found for each in view.generators for found in each.gene_sets if found.name == name}
    cells = ((words.attack(each), generator, each) for generator in sets for each in sets[generator].results)
    first = next(iter(sets.values()))
    lead = (
        f"The cohort has {first.genes_found:,} of this set's {first.genes_listed:,} genes. Gene sets enter "
        "neither the verdict nor the Privacy Score."
    )
    return _risk_grid(f"An attacker who knows only “{name}”", lead, cells, _columns(view), view.measure)


def by_group(assessment: Assessment, generator: str, column: str, risks: Sequence[GroupRisk]) -> Chart:
    """One generator's attacks within each group of `column`. Small groups are only named."""
    measured = list(dict.fromkeys(risk.group for risk in risks if risk.result.excess))
    reasons = {risk.group: words.why_missing(risk.result, "excess") for risk in risks[::-1]}
    notes = words.gap_notes((group, why) for group, why in reasons.items() if group not in measured)
    if len(measured) > _MOST_GROUPS:
        notes.append(f"Of {len(measured)} groups, the first {_MOST_GROUPS} are shown.")
    title = "Unusual patients against the rest" if column == "outliers" else f"Risk by “{column}”"
    if not measured:
        return Chart(title, "", None, notes or [_NOT_RUN])
    lead = f"Each attack at its strongest against {generator}. Groups do not enter the verdict."
    cells = ((words.attack(risk.result), risk.group, risk.result) for risk in risks)
    columns = dict.fromkeys(measured[:_MOST_GROUPS], assessment.generator(generator))
    return _risk_grid(title, lead, cells, columns, "excess", notes)


def by_column(assessment: Assessment, generator: Generator) -> list[Chart]:
    """A chart for each way in which single columns were found to give patients away."""
    look = style.looks(assessment)[generator.name]
    axis = "Excess risk (approximate)" if generator.reference_kind == "peer" else "Excess risk"
    ways: dict[str, list[style.ExcessRow]] = {}
    for each in generator.columns:
        ways.setdefault(words.attack_name(each.through), []).append((each.column, look, each.excess, ""))
    caption = "How much more often each gives away the cohort's patients than other people."
    return [
        Chart(
            f"Columns that give away most: {words.in_sentence(way)}", caption, style.excess_rows(rows, axis)
        )
        for way, rows in ways.items()
    ]


def _columns(view: View) -> _Columns:
    return {each.name: each for each in view.generators}


def _risk_grid(
    title: str, lead: str, cells: _Cells, columns: _Columns, measure: Measure, remarks: Sequence[str] = ()
) -> Chart:
    """Where a cell has several results, the strongest stands for them."""
    rows: dict[str, dict[str, Result]] = {}
    for name, column, result in cells:
        row = rows.setdefault(name, {})
        row[column] = max(row.get(column, result), result, key=strength)
    if not rows:
        return Chart(title, lead, None, [_NOT_RUN])

    def square(row: str, column: str) -> _Square:
        result, generator = rows[row].get(column), columns[column]
        if not result or not getattr(result, measure):
            why = words.why_missing(result, measure)
            return _Square(None, "n/m", style.hover(column, row, f"{words.NOT_MEASURED}. {why}"))
        details = style.hover(column, *words.describe(result, generator))
        text = style.escaped(words.stated(result, measure, generator, brief=True))
        if text == words.UNKNOWN and not result.established:
            return _Square(None, "?", details)
        text = f"({text})" if result.beats_baseline is False else text
        if not (result.established and result.excess):
            return _Square(0, text, details)
        # A harmless release lets sex be guessed too, so colour follows the leak and not the success.
        return _Square(max(result.excess.low, _FAINTEST), f"<b>{text} ●</b>", details)

    squares = [[square(row, column) for column in columns] for row in rows]
    drawn = [(columns[name], each) for row in rows.values() for name, each in row.items() if name in columns]
    key = "Bold with ● is an established leak, and brackets mean no better than guessing."
    if measure == "success" and any(words.is_auc(each) for _, each in drawn):
        key += " For membership, 0.5 is a coin toss and 1 is certainty."
    reasons = [words.why_missing(row.get(column), measure) for row in rows.values() for column in columns]
    notes = [key, *remarks] + [f"n/m: not measured. {reason}" for reason in dict.fromkeys(reasons) if reason]
    if any(each.text == "?" for row in squares for each in row):
        notes.append(f"?: unknown. {words.NO_LOWER_LIMIT}")
    return Chart(
        title,
        f"{lead} Cells show the {words.MEASURES[measure].lower()}. Colour shows how much is a leak.",
        _grid([style.label(row, 48) for row in rows], list(columns), squares, 24),
        notes + words.informative_notes(drawn),
    )


def pairwise(assessment: Assessment) -> Chart:
    """Whether each generator leaks less than each other, beyond chance."""
    title, generators = "Head to head: size of the leak", ranked(assessment)
    if len(generators) < 2:
        return Chart(title, "", None, ["There is no pair of generators to compare."])
    leaks = (each for each in assessment.differences if each.measure == "worst_leak")
    sizes = {frozenset((each.first, each.second)): each for each in leaks}

    def square(row: Generator, column: Generator) -> _Square:
        if row is column:
            return _Square(None, "", "")
        hover = style.hover(f"{row.name} against {column.name}", f"{label(row)} against {label(column)}")
        # Sizes of different kinds count different things.
        size = sizes.get(frozenset((row.name, column.name))) if row.leak_kind == column.leak_kind else None
        better = min(row, column, key=lambda each: each.rank)
        if size and size.better:
            better = assessment.generator(size.better)
        worse = column if better is row else row
        if not _can_be_compared(better, worse) or (row.leak_kind == column.leak_kind and not size):
            return _Square(None, "cannot tell", hover)
        if size and size.better is None:
            return _Square(0, "too close<br>to call", hover)
        shade, word = (-0.5, "better") if better is row else (0.5, "worse")
        how = f"by {100 * abs(size.value):.0f} points" if size else "in kind"
        return _Square(shade, f"<b>{word}</b><br>{how}", hover)

    rows = [f"{style.label(each.name)}<br><i>{label(each)}</i>" for each in generators]
    squares = [[square(row, column) for column in generators] for row in generators]
    return Chart(
        title,
        "Read along a row: is that generator better or worse than the one atop each column? A pair is too close "
        "to call when the interval of its difference includes zero.",
        _grid(rows, [each.name for each in generators], squares, 42),
    )


def _can_be_compared(better: Generator, worse: Generator) -> bool:
    """What is only a lower limit, in kind or in size, cannot be called the better."""
    if "inconclusive" in (better.verdict, worse.verdict) or better.is_at_least:
        return False
    figure = summary_of(better).worst
    return better.leak_kind != worse.leak_kind or not figure or figure.form == "estimate"


def _grid(rows: Sequence[str], names: Sequence[str], squares: Sequence[Sequence[_Square]], each: int) -> Spec:
    """`each` is the height of a row."""
    heat_map = {"type": "heatmap", "zmin": -1, "zmax": 1, "xgap": 2, "ygap": 2}
    heat_map |= {"hoverinfo": "skip", "showscale": False, "showlegend": False}
    shades, grey = [[square.shade for square in row] for row in squares], style.faded(style.GREY, 0.25)
    unshaded = [[0 if shade is None else None for shade in row] for row in shades]
    cells = [
        (x, y, square.text, square.hover) for y, row in enumerate(squares) for x, square in enumerate(row)
    ]
    xs, ys, texts, hovers = map(list, zip(*cells, strict=True))
    slanted = len(names) > 6
    traces = [
        heat_map | {"z": unshaded, "colorscale": [[0, grey], [1, grey]]},
        heat_map | {"z": shades, "colorscale": _SHADES},
        style.points(
            None, xs, ys, {}, hovers, mode="text", text=texts, textfont={"size": 10 if slanted else 12}
        ),
    ]
    headings = [style.label(name) if slanted else style.heading(name, 14) for name in names]
    across = style.ticks(headings) | {"side": "top", "range": [-0.5, max(len(names), 3) - 0.5]}
    across["tickangle"] = 30 if slanted else 0  # leaning left, where there is room
    longest = max(len(words.shortened(name, 26)) for name in names)
    heads = 45 + (4 * longest if slanted else 16 * max(text.count("<br>") + 1 for text in headings))
    return style.figure(traces, across, style.row_axis(rows), heads + each * len(rows))
