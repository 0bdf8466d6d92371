"""The demo as a story that follows one simulated patient. It shows that patient, so it is for the demo alone."""

from collections.abc import Mapping, Sequence

import numpy as np

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.result import Assessment
from privacy_core.assessment.run import Run
from privacy_core.attacks.registry import INFERENCE
from privacy_core.presentation.charts import style
from privacy_core.presentation.charts.exhibits import Chart, Spec
from privacy_core.presentation.wording import verdicts, words
from privacy_core.presentation.wording.summary import label, summary_of
from privacy_core.stats.results import Result
from privacy_core.study.model import Study, Table
from privacy_core.values import Array

_GENES_DRAWN = 30
_FACTS = ("age", "subtype", "stage")
_PATIENT = style.TEAL
_GUESS = {"color": style.ALARM, "symbol": "diamond", "size": 12}
_LEVELS: Spec = {"tickvals": [-1.5, 0, 1.5], "ticktext": ["Low", "Average", "High"]}
_BAR_AXIS: Spec = {"range": [0, 1.15], "showticklabels": False, "showgrid": False}


def scenes(run: Run) -> list[Chart]:
    """Seven screens, each a title, a few sentences and a picture, computed from the demo's `run`."""
    assessment = run.assessment
    generators = verdicts.ranked(assessment)
    copier = max(generators, key=lambda each: each.copied.value if each.copied else 0)
    tracer = next(each for each in generators if each.recognised)
    scores = run.membership_scores(tracer.name)
    assert scores is not None  # the demo has a holdout
    members, strangers = scores
    # The story is about a typical patient, not the one who is worst off.
    patient = int(np.argsort(members)[len(members) // 2])
    return [
        _record(run.study, patient),
        _copy(run.study, patient, copier),
        _trace(float(members[patient]), strangers, tracer),
        _completion(run, patient),
        _fair_comparison(assessment, next(each for each in generators if not each.budget), copier),
        _cost(assessment),
        _decision(assessment),
    ]


def _standardised(study: Study, table: Table) -> Array:
    real = study.real.genes
    return (table.genes - real.mean(axis=1, keepdims=True)) / real.std(axis=1, keepdims=True)


def _facts(study: Study, table: Table, row: int) -> str:
    facts = []
    for name in _FACTS:
        column = study.clinical[place := study.clinical_names.index(name)]
        value = table.clinical[place, row]
        facts.append(f"{name} {column.labels[int(value)] if column.labels else f'{value:g}'}")
    return ", ".join(facts).replace("subtype ", "")


def _profile(study: Study, table: Table, row: int, who: str) -> Spec:
    """One row's genes as bars."""
    drawn = np.linspace(0, len(study.genes) - 1, _GENES_DRAWN).astype(int)
    heights = _standardised(study, table)[drawn, row].round(2).tolist()
    hovers = [style.hover(study.genes[gene], f"{table.genes[gene, row]:.2f}") for gene in drawn]
    name = style.escaped(f"{who}: {_facts(study, table, row)}")
    return style.bars(who, range(_GENES_DRAWN), heights, _PATIENT, hovers) | {"name": name}


def _profiles(study: Study, patient: int, *more: Spec) -> Spec:
    bars = _profile(study, study.real, patient, "Patient")
    x = {"title": f"{_GENES_DRAWN} genes", "showticklabels": False, "range": [-1, _GENES_DRAWN]}
    reach = 0.4 + float(np.abs(bars["y"]).max())
    return _large([bars, *more], x, _LEVELS | {"range": [-reach, reach]})


def _record(study: Study, patient: int) -> Chart:
    return Chart(
        "One patient's record",
        f"This simulated patient is one of {study.people.count} in a cancer study. The hospital wants to share "
        f"made-up records instead of theirs, because {len(study.genes)} gene readings are as personal as a "
        "fingerprint.",
        _profiles(study, patient),
    )


def _copy(study: Study, patient: int, copier: Generator) -> Chart:
    table = next(each.table for each in study.releases if each.generator == copier.name)
    gaps = _standardised(study, table) - _standardised(study, study.real)[:, [patient]]
    row = int(np.argmin(np.square(gaps).sum(axis=0)))
    as_diamonds = {"type": "scatter", "mode": "markers", "marker": _GUESS}
    return Chart(
        "A release that copies",
        f"“{copier.name}” has no names in it. Yet one of its rows is our patient, barely changed. Anyone who "
        "opens the file reads their record.",
        _profiles(study, patient, _profile(study, table, row, "“Synthetic”") | as_diamonds),
    )


def _trace(score: float, strangers: Array, tracer: Generator) -> Chart:
    beaten = "all" if (strangers < score).all() else f"{(strangers < score).sum()} of"
    heights = np.random.default_rng(0).uniform(-1, 1, len(strangers))  # only to keep the dots apart
    grey = {"color": style.faded(style.GREY, 0.7), "size": 13}
    traces = [
        style.points(f"{len(strangers)} outsiders", strangers.tolist(), heights.round(2).tolist(), grey),
        style.points("Our patient", [score], [0], {"color": _PATIENT, "size": 34}),
    ]
    x = {"title": "Stronger trace in the release →", "showticklabels": False, "showline": True}
    return Chart(
        "No copy, yet a leak",
        f"“{tracer.name}” copies nobody. But someone who holds our patient's genes finds a trace of them, "
        f"stronger than for {beaten} {len(strangers)} outsiders. That reveals they "
        "took part, and so have cancer.",
        _large(traces, x | {"linecolor": style.GREY}, {"visible": False, "range": [-1.3, 1.3]}),
    )


def _completion(run: Run, patient: int) -> Chart:
    """Of the generator that copies nobody and from which most of this patient is recovered."""
    tables = {
        each.name: table
        for each in run.assessment.generators
        if each.leak_kind == "attributes" and (table := run.completed(each.name, patient)) is not None
    }
    name, table = max(tables.items(), key=lambda pair: pair[1].attrs["share"])
    study = run.study
    genes = table[table["Column"].isin(study.genes)]
    cohort = study.real.genes[[study.genes.index(gene) for gene in genes["Column"]]]

    def heights(column: str) -> list[float]:
        standardised = (genes[column].to_numpy(float) - cohort.mean(axis=1)) / cohort.std(axis=1)
        return list(standardised.round(2).tolist())

    def pair(who: str, true: str, recovered: str, start: int, colour: str) -> list[Spec]:
        across = range(start, start + len(genes))
        values, guessed = zip(*sorted(zip(heights(true), heights(recovered), strict=True)), strict=True)
        return [
            style.bars(who, across, values, colour),
            style.points("The attacker's guess", across, guessed, _GUESS, showlegend=bool(start)),
        ]

    traces = pair("Our patient", "True", "Recovered", 0, _PATIENT)
    traces += pair("An outsider", "Outsider: true", "Outsider: recovered", len(genes) + 4, style.GREY)
    ours, theirs = (words.percent(max(table.attrs[key], 0)) for key in ("share", "outsider_share"))
    reach = 0.5 + max(abs(height) for trace in traces for height in trace["y"])
    x = {"title": f"{len(genes)} hidden genes of each, lowest first", "showticklabels": False}
    return Chart(
        "Part of a record gives the rest",
        f"Someone knows {table.attrs['known_genes']} of our patient's genes. With “{name}” they recover {ours} of "
        f"the variation in the others; for an outsider, {theirs}.",
        _large(traces, x, _LEVELS | {"range": [-reach, reach]}, barmode="overlay"),
    )


def _fair_comparison(assessment: Assessment, harmless: Generator, copier: Generator) -> Chart:
    def plainness(result: Result) -> float:
        """Highest where a secret is guessed well, and as well for one group as for the other."""
        assert result.success and result.reference and result.baseline
        ours, theirs = result.success.value, result.reference.value
        return min(ours, theirs) - result.baseline.value - 3 * abs(ours - theirs)

    leaks = {
        words.configuration(each): each
        for each in words.published(copier.pooled)
        if each.attack == INFERENCE.name and each.established
    }
    guess = max((each for each in harmless.pooled if words.configuration(each) in leaks), key=plainness)
    pair = {"Harmless release": guess, "Copy": leaks[words.configuration(guess)]}
    groups = (("Study's patients", "success", _PATIENT), ("Held out", "reference", style.GREY))
    traces = [
        _bars(name, {label: getattr(each, field).value for label, each in pair.items()}, colour)
        for name, field, colour in groups
    ]
    return Chart(
        "The fair comparison",
        f"Genes hint at anyone's {guess.secret}: that is medicine, not a leak. So every attack also runs on "
        f"{assessment.cohort.holdout_patients} held-out patients, whom no generator saw. Only a gap beyond chance "
        "counts.",
        _large(traces, {}, _BAR_AXIS | {"title": "Guessed right"}),
    )


def _bars(name: str, shares: Mapping[str, float], colour: str) -> Spec:
    written = [words.percent(share) for share in shares.values()]
    return style.bars(name, shares, shares.values(), colour, text=written, textposition="outside")


def _cost(assessment: Assessment) -> Chart:
    whole = words.all_columns(assessment)

    def kept(name: str, columns: int, useful: float, colour: str) -> Spec:
        bars = _bars(name, {"Columns shared": columns / whole, "Their usefulness": useful}, colour)
        return bars | {"text": [str(columns), words.decimal(useful)]}

    release = next(each for each in assessment.generators if each.budget)
    assert release.budget and release.fidelity and release.fidelity.overall is not None
    text = (
        "Differential privacy adds noise, which provably limits what anyone can learn about our patient. "
        f"The price here, at ε = {release.budget.declared.epsilon:g}: few columns, and blurred patterns."
    )
    traces = [
        kept("Real data", whole, 1, style.GREY),
        kept(release.name, release.fidelity.panel_columns or whole, release.fidelity.overall, _PATIENT),
    ]
    return Chart("Protection has a price", text, _large(traces, {}, _BAR_AXIS))


def _decision(assessment: Assessment) -> Chart:
    tiers = verdicts.tiers(assessment)
    traces = []
    for row, tier in enumerate(tiers):
        first, names = tier.generators[0], ", ".join(style.label(each.name) for each in tier.generators)
        hover = style.hover(summary_of(first).meaning, tier.advice)
        beside = {"mode": "markers+text", "text": [f"  {names}"], "textposition": "middle right"}
        traces.append(
            style.points(None, [0], [row], {"color": style.tone(first), "size": 34}, hover) | beside
        )
    x = {"visible": False, "range": [-0.05, 1]}
    y = style.row_axis([f"<b>{label(tier.generators[0])}</b>" for tier in tiers])
    return Chart(
        "The committee decides",
        "Copied records must not be shared. For lesser leaks, it matters who receives the file, and why. Cohort "
        "Audit supplies the evidence.",
        _large(traces, x, y),
    )


def _large(traces: Sequence[Spec], x: Spec, y: Spec, barmode: str = "group") -> Spec:
    """A figure that can be read from the back of a room."""
    legend = {"orientation": "h", "x": 0, "y": 1.02, "yanchor": "bottom", "bgcolor": "rgba(0,0,0,0)"}
    large = {"size": 20}
    figure = style.figure(traces, x | {"showgrid": False}, y, font=large, legend=legend, barmode=barmode)
    figure["layout"]["height"] = 390
    for axis in ("xaxis", "yaxis"):
        figure["layout"][axis]["title"]["font"] = large
    return figure
