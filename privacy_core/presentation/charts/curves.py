"""The risk chart and the ROC curves: which results are drawn, and the words around them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.attacks.registry import spec_of
from privacy_core.errors import name_list
from privacy_core.presentation.charts import risk_figure, style
from privacy_core.presentation.charts.exhibits import Chart, Measure, View
from privacy_core.presentation.charts.risk_figure import Line, position
from privacy_core.presentation.wording import words
from privacy_core.stats.results import Result, strength, strongest

PLAIN = ""  # as a `method`, the attack in its plain form


def risk_chart(
    view: View,
    attack: str | None = None,
    method: str | None = None,
    secret: str | None = None,
    layer: str | None = None,
    *,
    remeasured: bool = False,
) -> Chart:
    """The risk curves of any registered attack, by default of the `leading_attack`.

    Without a `method` or `layer`, each generator is drawn under the one that does best against it. Without a
    `secret`, the first of the attack's `targets` is drawn. `remeasured` draws the attacker whose copy of
    a person's values is noisy. The `layer` "" is all layers together.
    """
    assessment = view.assessment
    attack = attack or leading_attack(assessment)
    secret = secret or next(iter(targets(assessment, attack)), None)

    def chosen(results: Iterable[Result]) -> list[Result]:
        return _strongest_line(
            result
            for result in results
            if result.attack == attack and (result.secret == secret or not (result.secret or result.success))
            if method in (None, result.method or PLAIN) and layer in (None, words.layer(result))
        )

    looks, opinion, theirs = style.looks(assessment), assessment.second_opinion, {}
    if opinion and opinion.mode == "full" and not remeasured:
        theirs = {each.name: [pair.anonymeter for pair in each.comparisons] for each in opinion.generators}
    drawn = [
        Line(each, looks[each.name], chosen(ours), chosen(theirs.get(each.name, ())))
        for each in view.generators
        if (ours := each.remeasured if remeasured else shown_results(each)) or not remeasured
    ]
    figure = risk_figure.figure(view, drawn)

    title = words.attack_name(attack) + (f" of “{secret}”" if secret else "")
    title += f" by {words.in_sentence(words.attack_name(method))}" if method else ""
    if method is None and len(methods(assessment, attack)) > 1:
        title += " by the strongest method"
    title += f" in {layer}" if layer else ""
    caption = spec_of(attack, method).sentence
    if remeasured:
        title += ", from re-measured values"
        caption += (
            " Here the person was measured again, so that each value is off by "
            f"{assessment.settings.remeasure_noise * 100:g}% of its usual spread. It is run only for an "
            "established leak, with the method that found it, and does not enter the verdict."
        )
    attacked = [line for line in drawn if line.results]
    limited = [
        line for line in attacked if words.is_lower_limit(line.results[0], view.measure, line.generator)
    ]
    if limited and limited == attacked:
        title += ": lower limits"
    notes = [*_what_is_drawn(attacked, layer), *_caveats(attacked, view.measure)] if figure else []
    if not remeasured:
        notes += _leaking_elsewhere(drawn)
    notes += words.gap_notes(gap for line in drawn for gap in _gaps(line, view.measure))
    notes += _shortfalls(drawn, assessment.settings.predicates)
    return Chart(title, f"{caption} {_how_to_read(attacked, limited, view.measure)}", figure, notes)


def roc(view: View) -> Chart:
    """Members found against false alarms, by the strongest method against each generator."""
    looks, traces, gaps, drawn = style.looks(view.assessment), [], [], []
    for each in view.generators:
        result = strongest(filter(words.is_auc, words.published(shown_results(each))))
        if not (result and result.roc and words.shown(result, "success", each)):
            why = words.NO_LOWER_LIMIT if result and result.roc else words.why_missing(result, "success")
            gaps.append((each.name, why))
            continue
        rates = result.roc.false_positive_rates, result.roc.true_positive_rates
        hover = style.hover(each.name, words.configuration(result))
        dash = "dash" if each.reference_kind == "peer" else "solid"
        traces.append(style.curve(each.name, *rates, looks[each.name], hover, dash, hoverinfo="text+x+y"))
        drawn.append((each, result))
    x = style.SHARE_AXIS | {"title": "Others wrongly named as members"}
    y = style.SHARE_AXIS | {"title": "Members found"}
    guessing = style.guide("Guessing", [0, 1], [0, 1], "dot")
    has_limits = any(each.reference_kind == "peer" for each, _ in drawn)
    return Chart(
        "Members found against false alarms (ROC)",
        "A bolder attacker finds more members and wrongly names more other people. A curve near the top left "
        "corner finds nearly everyone with few mistakes."
        + (" A dashed curve is a lower limit." if has_limits else ""),
        style.figure([*traces, guessing], x, y, 380) if traces else None,
        words.gap_notes(gaps) + words.informative_notes(drawn),
    )


def shown_results(generator: Generator) -> list[Result]:
    """Pooled over replicates; but for the attacks that leak only from all of them together, on their stack."""
    together = _only_together(generator)
    pooled = [result for result in generator.pooled if result.attack not in together]
    return pooled + [result for result in generator.stacked if result.attack in together]


def _only_together(generator: Generator) -> set[str]:
    stacked, pooled = (
        {result.attack for result in results if result.established}
        for results in (generator.stacked, generator.pooled)
    )
    return stacked - pooled


def _strongest_line(results: Iterable[Result]) -> list[Result]:
    """One method's results in one layer; but at each point, the strongest leak that any method established."""
    by_way: dict[tuple[str | None, str], list[Result]] = {}
    for result in results:
        by_way.setdefault((result.method, words.layer(result)), []).append(result)

    def evidence(line: Sequence[Result]) -> tuple[object, ...]:
        # A method that may not decide the verdict could raise a false alarm, so those that may come first.
        decides = any(result.adjusted_p_value is not None for result in line)
        established = any(result.established for result in line)
        # Without a leak, a whole curve says more than the luckiest single point.
        points = sum(result.success is not None for result in line)
        return (
            established,
            decides,
            bool(line[0].known_genes),
            0 if established else points,
            max(map(strength, words.published(line) or line)),
        )

    best = max(by_way.values(), key=evidence, default=[])
    alike = [line for line in by_way.values() if _footing(line[0]) == _footing(best[0])]
    # Some methods cannot run on very few genes, so the longest line fills in.
    points = {position(result): result for result in (*max(alike, key=len, default=[]), *best)}
    for result in chain(*alike):
        if result.established:
            points[position(result)] = max(points.get(position(result), result), result, key=strength)
    return sorted(points.values(), key=position)


def _footing(result: Result) -> tuple[str, bool]:
    """Results can share a line if they are in one layer, and either all count genes or none does."""
    return words.layer(result), bool(result.known_genes)


def attacks(assessment: Assessment) -> dict[str, int]:
    """Each attack that ran, with the number of generators in which it established a leak."""
    leaks = Counter(
        attack
        for each in assessment.generators
        for attack in {result.attack for result in shown_results(each) if result.established}
    )
    return {attack: leaks[attack] for attack in assessment.settings.attacks}


def leading_attack(assessment: Assessment) -> str:
    """The attack that found a leak in the most generators. Where none did, the one that a clearance rests on."""
    leaks = attacks(assessment)
    results = [result for each in assessment.generators for result in shown_results(each) if result.success]

    def claim(attack: str) -> tuple[object, ...]:
        own = [result for result in results if result.attack == attack]
        largest = max((each.excess.low for each in own if each.established and each.excess), default=0)
        by_share = any(each.proportion for each in own)
        return leaks[attack], bool(own), by_share, largest, any(map(words.is_auc, own))

    return max(leaks, key=claim)


def secrets(assessment: Assessment, attack: str | None = None) -> list[str]:
    """The columns that `attack`, or any attack, tried to guess; those with the best evidence of a leak first."""
    evidence: dict[str, tuple[int, float]] = {}
    for generator in assessment.generators:
        for result in words.published(generator.pooled):
            if result.secret and attack in (None, result.attack):
                leaks, size = evidence.get(result.secret, (0, 0.0))
                at_least = result.excess.low if result.excess else -1
                evidence[result.secret] = leaks + result.established, size + at_least
    return sorted(evidence, key=evidence.__getitem__, reverse=True)


def targets(assessment: Assessment, attack: str) -> list[str | None]:
    """The attack's `secrets`, after None if it also has results without one, as completion has for the genes."""
    is_plain = any(result.success and not result.secret for result in _of(assessment, attack))
    return [*([None] if is_plain else []), *secrets(assessment, attack)]


def methods(assessment: Assessment, attack: str) -> list[str]:
    """Those by which `attack` ran."""
    return list(dict.fromkeys(result.method or PLAIN for result in _of(assessment, attack)))


def layers(assessment: Assessment, attack: str) -> list[str]:
    """Those on which `attack` ran."""
    return list(dict.fromkeys(words.layer(result) for result in _of(assessment, attack)))


def _of(assessment: Assessment, attack: str) -> list[Result]:
    return [result for each in assessment.generators for result in each.pooled if result.attack == attack]


def _names(chosen: Iterable[Line]) -> str:
    return name_list(line.generator.name for line in chosen)


def _how_to_read(drawn: Sequence[Line], limited: Sequence[Line], measure: Measure) -> str:
    """Of the lines that are `drawn`, the `limited` ones are lower limits."""
    said = ["Higher is worse, and a filled marker is an established leak."]
    if any(line.generator.reference_kind != "peer" for line in drawn):
        grey = "Grey is the same attack on people the generator never saw."
        said.append(grey if measure == "success" else "At 0% the attack does no better than on outsiders.")
    if limited:
        said.append(f"For {_names(limited)}, dashes are lower limits: the truth may lie anywhere above.")
    elif peers := [line for line in drawn if line.generator.reference_kind == "peer"]:
        said.append(f"For {_names(peers)}, the reference has other real patients in place of the release.")
    return " ".join(said)


def _what_is_drawn(drawn: Sequence[Line], layer: str | None) -> Iterator[str]:
    layered = [
        f"{words.layer(each.results[0])} for {each.generator.name}" for each in drawn if each.results[0].layer
    ]
    if layered and layer is None:
        yield f"Each line is in the layer that leaks most: {'; '.join(layered)}."
    measured = [line for line in drawn if line.results[0].success]
    uncounted = [line for line in measured if not line.results[0].known_genes]
    if 0 < len(uncounted) < len(measured):
        yield f"For {_names(uncounted)} the attack uses no genes, so read the axis in per cent."
    if stacked := [line for line in drawn if line.results[0].attack in _only_together(line.generator)]:
        yield f"For {_names(stacked)}, the attacker has all the replicates together."


def _caveats(drawn: Sequence[Line], measure: Measure) -> Iterator[str]:
    def has_hidden(line: Line) -> bool:
        return any(
            getattr(each, measure) and not words.shown(each, measure, line.generator) for each in line.results
        )

    results = [result for line in drawn for result in line.results]
    yield from words.informative_notes((line.generator, each) for line in drawn for each in line.results)
    if measure == "success" and any(map(words.is_auc, results)):
        yield "0.5 is a coin toss and 1 is certainty."
    if hidden := _names(filter(has_hidden, drawn)):
        yield f"Some points of {hidden} are not drawn. {words.NO_LOWER_LIMIT}"
    if any(result.established and result.at_the_top for result in results):
        yield "A leak of a few patients hardly moves a line: go by the filled markers."
    if measure == "success" and any(result.matched_success for result in results if result.predicates):
        yield "The reference uses half the rows: judge the leak by the excess."


def _leaking_elsewhere(drawn: Sequence[Line]) -> list[str]:
    """A flat line must not be read as a pass."""
    flat = [line for line in drawn if not any(result.established for result in line.results)]
    names = _names(line for line in flat if line.generator.verdict == "leak")
    return [f"This chart does not show the leak that was found in {names}."] if names else []


def _gaps(line: Line, measure: Measure) -> Iterator[tuple[str, str | None]]:
    """The line, or the part of it, that is missing for each reason."""
    name, results = line.generator.name, words.published(line.results)
    if not results:
        yield name, words.NOT_RUN
    places: dict[str | None, list[str]] = {}
    for each in results:
        place = str(each.width or words.proportion(each.proportion or 1))
        places.setdefault(words.why_missing(each, measure), []).append(place)
    for reason, at in places.items():
        yield name if len(places) == 1 else f"{name} (at {', '.join(at)})", reason


def _shortfalls(drawn: Sequence[Line], asked: int) -> Iterator[str]:
    """A sentence on the generators for which fewer descriptions could be made than were `asked` for."""
    fewest = {
        line.generator.name: min((each.predicates or asked for each in line.results), default=asked)
        for line in drawn
    }
    ordered = sorted(fewest.items(), key=lambda item: item[1])
    if short := [f"{name} ({count:,})" for name, count in ordered if count < asked]:
        yield (
            f"Fewer than the {asked:,} descriptions asked for could be made at some points, so rates are of "
            f"those made. The fewest: {name_list(short)}."
        )
