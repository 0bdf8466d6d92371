"""Heat maps of results, and of the differences between generators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.curves import published, secrets, shown_results
from privacy_core.presentation.charts.exhibits import Chart, Spec, View
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.presentation.wording.verdicts import ranked
from privacy_core.stats.results import GroupRisk, Result, strength

_MOST_GROUPS = 12
_FAINTEST = 0.15  # the shade of the smallest leak
_SIDES = {True: (-0.5, "better"), False: (0.5, "worse")}
_SHADES = (
    (0, style.faded(style.TEAL, 0.7)),
    (0.5, style.faded(style.GREY, 0.08)),
    (0.55, style.faded(style.ALARM, 0.15)),
    (1, style.faded(style.ALARM, 0.7)),
)
_Rows = Mapping[str, Mapping[str, Result]]  # by the row's label, then by column


@dataclass(frozen=True)
class _Square:
    shade: float | None  # 1 is worst and -1 best; None is grey
    text: str
    hover: str


def by_attack(view: View) -> Chart:
    """A row for each attack and method, at its strongest over proportions, secrets and layers."""
    order = list(view.assessment.settings.attacks)
    results = [(each.name, result) for each in view.generators for result in published(shown_results(each))]
    results.sort(key=lambda pair: order.index(pair[1].attack))

    def name(result: Result) -> str:
        method = f": {words.in_sentence(words.method_name(result.method))}" if result.method else ""
        return words.attack_name(result.attack) + method

    lead = "Each cell is the attack's strongest setting, so even a harmless release scores a little by luck."
    return _risk_grid(view, "Every attack on every generator", lead, _rows(results, name))


def by_secret(view: View) -> Chart:
    """A row for each secret, those with the best evidence of a leak first."""
    order, largest = secrets(view.assessment), view.assessment.settings.proportions[-1]
    results = [
        (each.name, result)
        for each in view.generators
        for result in published(each.pooled)
        if result.secret and (result.proportion == largest or result.established)
    ]
    rows = _rows(results, lambda result: result.secret or "")
    lead = f"Each clinical column is in turn the secret, guessed from the {words.known(view.assessment)}."
    shown = {secret: rows[secret] for secret in order if secret in rows}
    return _risk_grid(view, "Which secrets can be guessed", lead, shown)


def by_gene_set(view: View, name: str) -> Chart:
    sets = [(each.name, found) for each in view.generators for found in each.gene_sets if found.name == name]
    results = [(generator, result) for generator, found in sets for result in found.results]
    rows = _rows(results, words.attack)
    lead = (
        f"The cohort has {sets[0][1].genes_found:,} of this set's {sets[0][1].genes_listed:,} genes. Gene sets "
        "enter neither the verdict nor the Privacy Score."
    )
    return _risk_grid(view, f"An attacker who knows only “{name}”", lead, rows)


def by_group(assessment: Assessment, generator: str, column: str, risks: Sequence[GroupRisk]) -> Chart:
    """One generator's attacks within each group of `column`. Small groups are only named."""
    measured = list(dict.fromkeys(risk.group for risk in risks if risk.result.excess))
    reasons = {risk.group: words.why_missing(risk.result, "excess") for risk in risks[::-1]}
    notes = words.gap_notes((group, why) for group, why in reasons.items() if group not in measured)
    if len(measured) > _MOST_GROUPS:
        notes.append(f"Of {len(measured)} groups, the first {_MOST_GROUPS} are shown.")
    title = "Unusual patients against the rest" if column == "outliers" else f"Risk by “{column}”"
    if not measured:
        return Chart(title, "", None, notes or [f"{words.NOT_MEASURED}. {words.NOT_RUN}"])
    lead = f"Each attack at its strongest against {generator}. Groups do not enter the verdict."
    rows = _rows([(risk.group, risk.result) for risk in risks], words.attack)
    return _risk_grid(
        View(assessment, "excess", generator), title, lead, rows, measured[:_MOST_GROUPS], notes
    )


def _rows(results: Sequence[tuple[str, Result]], name: Callable[[Result], str]) -> _Rows:
    """Where several results in a column have one name, the strongest stands for them."""
    rows: dict[str, dict[str, Result]] = {}
    for generator, result in results:
        row = rows.setdefault(name(result), {})
        row[generator] = max(row.get(generator, result), result, key=strength)
    return rows


def _risk_grid(
    view: View, title: str, lead: str, rows: _Rows, columns: Sequence[str] = (), remarks: Sequence[str] = ()
) -> Chart:
    """The heat map of `rows`: a column a generator, or else the groups `columns` of the view's `only` one."""
    assessment, names = view.assessment, columns or [each.name for each in view.generators]
    caption = (
        f"{lead} Cells show the {words.MEASURES[view.measure].lower()}. Colour shows how much is a leak."
    )
    if not rows:
        return Chart(title, lead, None, [f"{words.NOT_MEASURED}. {words.NOT_RUN}"])

    def square(row: str, name: str) -> _Square:
        result = rows[row].get(name)
        if not result or not getattr(result, view.measure):
            why = words.why_missing(result, view.measure)
            return _Square(None, "n/m", style.hover(name, row, f"{words.NOT_MEASURED}. {why}"))
        generator = assessment.generator(view.only or name)
        details = style.hover(name, words.configuration(result), *words.describe(result, generator))
        text = style.escaped(words.stated(result, view.measure, generator, brief=True))
        if text == words.UNKNOWN and not result.established:
            return _Square(None, "?", details)
        text = f"({text})" if result.beats_baseline is False else text
        return _Square(
            # A harmless release lets sex be guessed too, so colour follows the leak and not the success.
            max(result.excess.low, _FAINTEST) if result.excess and result.established else 0,
            f"<b>{text} ●</b>" if result.established else text,
            details,
        )

    squares = [[square(row, name) for name in names] for row in rows]
    reasons = [words.why_missing(row.get(name), view.measure) for row in rows.values() for name in names]
    key = "Bold with ● is an established leak, and brackets mean no better than guessing."
    if view.measure == "success" and any(
        words.is_auc(each) for row in rows.values() for each in row.values()
    ):
        key += " For membership, 0.5 is a coin toss and 1 is certainty."
    notes = [key, *remarks] + [f"n/m: not measured. {reason}" for reason in dict.fromkeys(reasons) if reason]
    if any(each.text == "?" for row in squares for each in row):
        notes.append(f"?: unknown. {words.NO_LOWER_LIMIT}")
    drawn = (pair for row in rows.values() for pair in row.items())
    notes += words.informative_notes((assessment.generator(view.only or name), each) for name, each in drawn)
    return Chart(title, caption, _grid([style.label(row, 48) for row in rows], names, squares, 24), notes)


def pairwise(assessment: Assessment) -> Chart:
    """Whether each generator leaks less than each other, beyond chance."""
    title, generators = "Head to head: size of the leak", ranked(assessment)
    if len(generators) < 2:
        return Chart(title, "", None, ["There is no pair of generators to compare."])
    sizes = {
        frozenset((each.first, each.second)): each
        for each in assessment.differences
        if each.measure == "worst_leak"
    }

    def square(row: Generator, column: Generator) -> _Square:
        if row is column:
            return _Square(None, "", "")
        hover = style.hover(f"{row.name} against {column.name}", f"{label(row)} against {label(column)}")
        size, is_alike = sizes.get(frozenset((row.name, column.name))), label(row) == label(column)
        if not _can_be_compared(*sorted((row, column), key=lambda each: each.rank)) or (
            is_alike and not size
        ):
            return _Square(None, "cannot tell", hover)
        if not (is_alike and size):  # their sizes count different things
            shade, word = _SIDES[row.rank < column.rank]
            return _Square(shade, f"<b>{word}</b><br>in kind", hover)
        if size.better is None:
            return _Square(0, "too close<br>to call", hover)
        shade, word = _SIDES[size.better == row.name]
        return _Square(shade, f"<b>{word}</b><br>by {100 * abs(size.value):.0f} points", hover)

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
    def layer(shades: list[list[float | None]], *stops: tuple[float, str]) -> Spec:
        scale = [list(stop) for stop in stops]
        fixed = {"zmin": -1, "zmax": 1, "xgap": 2, "ygap": 2, "showscale": False, "showlegend": False}
        return {"type": "heatmap", "z": shades, "colorscale": scale, "hoverinfo": "skip"} | fixed

    grey = style.faded(style.GREY, 0.25)
    flat = [(x, y, square) for y, row in enumerate(squares) for x, square in enumerate(row)]
    traces = [
        layer(
            [[0 if square.shade is None else None for square in row] for row in squares], (0, grey), (1, grey)
        ),
        layer([[square.shade for square in row] for row in squares], *_SHADES),
        style.points(
            None,
            (x for x, _, _ in flat),
            (y for _, y, _ in flat),
            {},
            [square.hover for _, _, square in flat],
            mode="text",
            text=[square.text for _, _, square in flat],
            textfont={"size": 12 if len(names) < 7 else 10},
        ),
    ]
    slanted = len(names) > 6
    across: Spec = {
        "side": "top",
        "tickvals": list(range(len(names))),
        "ticktext": [style.label(name) if slanted else style.heading(name, 14) for name in names],
        "tickangle": 30 if slanted else 0,  # leaning left, where there is room
        "range": [-0.5, max(len(names), 3) - 0.5],
        "showgrid": False,
    }
    longest = max(len(words.shortened(name, 26)) for name in names)
    heads = 45 + (4 * longest if slanted else 16 * max(text.count("<br>") + 1 for text in across["ticktext"]))
    return style.figure(traces, across, style.row_axis(rows), heads + each * len(rows))
