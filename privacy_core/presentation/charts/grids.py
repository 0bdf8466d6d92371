"""Heat maps of results, and of the differences between generators."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.curves import published, secrets, shown_results
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.charts.view import View
from privacy_core.presentation.wording import words
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.presentation.wording.verdicts import ranked
from privacy_core.stats.results import Difference, Result, strength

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
    return risk_grid(view, "Every attack on every generator", lead, _rows(results, name))


def by_secret(view: View, most: int | None = None) -> Chart:
    """A row for each of the `most` secrets with the best evidence of a leak."""
    order, largest = secrets(view.assessment), view.assessment.settings.proportions[-1]
    results = [
        (each.name, result)
        for each in view.generators
        for result in published(each.pooled)
        if result.secret and (result.proportion == largest or result.established)
    ]
    rows = _rows(results, lambda result: result.secret or "")
    lead = f"Each clinical column is in turn the secret, guessed from the {words.known(view.assessment)}."
    if most and len(order) > most:
        lead += f" Of {len(order)}, these {most} show the best evidence of a leak."
    shown = {secret: rows[secret] for secret in order[:most] if secret in rows}
    return risk_grid(view, "Which secrets can be guessed", lead, shown)


def by_gene_set(view: View, name: str) -> Chart:
    sets = [(each.name, found) for each in view.generators for found in each.gene_sets if found.name == name]
    results = [(generator, result) for generator, found in sets for result in found.results]
    rows = _rows(results, words.attack)
    lead = (
        f"The cohort has {sets[0][1].genes_found:,} of this set's {sets[0][1].genes_listed:,} genes. Gene sets "
        "enter neither the verdict nor the Privacy Score."
    )
    return risk_grid(view, f"An attacker who knows only “{name}”", lead, rows)


def by_group(view: View, column: str) -> Chart:
    """From the groups saved in the assessment. Each attack is at its strongest setting for that generator."""
    rows: dict[str, dict[str, Result]] = {}
    for generator in view.generators:
        for risk in generator.groups:
            if risk.column == column:
                attack = words.attack_name(risk.result.attack)
                rows.setdefault(f"{attack}: {risk.group}", {}).setdefault(generator.name, risk.result)
    lead = "Each attack at its strongest setting, within each group. Groups do not enter the verdict."
    return risk_grid(view, group_title(column), lead, dict(sorted(rows.items())))


def group_title(column: str) -> str:
    return "Unusual patients against the rest" if column == "outliers" else f"Risk by “{column}”"


def _rows(results: Sequence[tuple[str, Result]], name: Callable[[Result], str]) -> _Rows:
    """Where several results of a generator have one name, the strongest stands for them."""
    rows: dict[str, dict[str, Result]] = {}
    for generator, result in results:
        row = rows.setdefault(name(result), {})
        row[generator] = max(row.get(generator, result), result, key=strength)
    return rows


def risk_grid(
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
    notes += words.informative_notes((each for row in rows.values() for each in row.values()), assessment)
    return Chart(title, caption, _grid([style.label(row, 48) for row in rows], names, squares, 24), notes)


def pairwise(assessment: Assessment, measure: str) -> Chart:
    generators, is_score = ranked(assessment), measure == "privacy_score"
    names = [each.name for each in generators]
    found: dict[tuple[str, str], Difference] = {}
    for each in assessment.differences:
        if each.measure == measure:
            turned = {"low": -each.high, "value": -each.value, "high": -each.low}
            found[each.first, each.second], found[each.second, each.first] = (
                each,
                each.model_copy(update=turned),
            )
    show = "{:+.2f}".format if is_score else lambda share: f"{100 * share:+.0f} points"

    def square(row: str, column: str) -> _Square:
        if row == column:
            return _Square(None, "", "")
        pair = f"{row} against {column}"
        both = [assessment.generator(name) for name in (row, column)]
        why = style.hover(pair, " against ".join(map(label, both)))
        if not is_score and not _can_be_compared(*sorted(both, key=lambda each: each.rank)):
            return _Square(None, "cannot tell", why)
        if not is_score and label(both[0]) != label(both[1]):  # their sizes count different things
            shade, word = _SIDES[both[0].rank < both[1].rank]
            return _Square(shade, f"<b>{word}</b><br>in kind", why)
        if not (each := found.get((row, column))):
            return _Square(None, "n/m", style.hover(pair, words.NOT_MEASURED))
        detail = style.hover(pair, f"Difference: {show(each.value)} ({show(each.low)} to {show(each.high)})")
        if each.better is None:
            return _Square(0, "too close<br>to call", detail)
        shade, word = _SIDES[each.better == row]
        return _Square(
            shade, f"<b>{word}</b><br>by {show(abs(each.value)).removesuffix(' points')[1:]}", detail
        )

    title = f"Head to head: {'Privacy Score' if is_score else 'size of the leak'}"
    caption = (
        "Read along a row: is that generator better or worse than the one atop each column, and by how "
        f"{'much' if is_score else 'many percentage points'}? A pair is too close to call when the interval of "
        "its difference includes zero."
    )
    if len(names) < 2:
        return Chart(title, "", None, ["There is no pair of generators to compare."])
    rows = [f"{style.label(each.name)}<br><i>{label(each)}</i>" for each in generators]
    squares = [[square(row, column) for column in names] for row in names]
    incomplete = any(each.text == "n/m" for row in squares for each in row)
    notes = (
        ["n/m: not measured, because this figure is missing or partial for one of the pair."]
        if incomplete
        else []
    )
    return Chart(title, caption, _grid(rows, names, squares, 42), notes)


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
        {
            "type": "scatter",
            "mode": "text",
            "x": [x for x, _, _ in flat],
            "y": [y for _, y, _ in flat],
            "text": [square.text for _, _, square in flat],
            "textfont": {"size": 12 if len(names) < 7 else 10},
            "hovertext": [square.hover for _, _, square in flat],
            "hoverinfo": "text",
            "showlegend": False,
        },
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
