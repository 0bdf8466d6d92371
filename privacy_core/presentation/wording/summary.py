"""One generator in three figures and a few sentences. Every page, report and command reads this summary."""

from dataclasses import dataclass

from privacy_core.assessment.facts import Generator
from privacy_core.attacks.spec import AS_REAL_DATA, LEAK_KINDS, LeakKind
from privacy_core.errors import counted
from privacy_core.presentation.wording import words
from privacy_core.stats.results import Finding, Recognised
from privacy_core.values import Estimate, rounded_down, rounded_up

PANEL_GENES = 21, 70  # of Oncotype DX and of MammaPrint
PANELS = "Clinical panels such as Oncotype DX and MammaPrint have {} to {} genes.".format(*PANEL_GENES)
UNITS: dict[LeakKind, str] = {
    "records": "Patients whose data anyone can read in the file",
    "attributes": "Doubt removed about the rest of a patient's record",
    "membership": "Doubt removed about who took part",
}
KEY = (
    "“Doubt removed” is the excess risk: how much better the best attack does on the cohort than on other people, "
    "from 0% (no better) to 100% (certainty). It is not a count of people. “At most” is what these attacks could "
    "have missed, and “at least” a lower limit: the truth may be far higher."
)
UNTESTED = "A worse kind could not be tested."
_FOUND: dict[LeakKind, str] = {
    "records": "Anyone who opens {files} can read the data or identifiers of {} of the patients.",
    "attributes": "Someone who knows part of a patient's record learns more, or singles them out: the file "
    "removes {} of their doubt.",
    "membership": "Someone who holds a patient's profile can tell that they took part: the file removes {} of "
    "their doubt.",
}
_NONE_FOUND: dict[LeakKind, str] = {
    "records": "No patient's data or identifier was found in the file: by these checks, {} of patients are in it.",
    "attributes": "No attack was shown to learn more from part of a patient's record: by these attacks, {} of "
    "patients could have a fact given away.",
    "membership": "No attack was shown to tell who took part; these remove {} of the doubt.",
}
_REMEASURED = {
    True: "The membership leak survives re-measuring",
    False: "The membership leak did not show after re-measuring",
}
_MOST_COLUMNS = 3


@dataclass(frozen=True)
class RiskFigure:
    """One of a generator's three figures, ready to be shown."""

    kind: LeakKind
    form: str  # "estimate", "lower_limit", "upper_limit" or "not_measured"
    text: str  # such as "26%", "At least 70%" or "None found"
    remark: str  # such as "18–35%" or "at most 21%"
    sentence: str
    share: float = 0  # the estimate or the limit

    @property
    def title(self) -> str:
        return LEAK_KINDS[self.kind].title

    @property
    def is_found(self) -> bool:
        return self.form in ("estimate", "lower_limit")

    def __str__(self) -> str:
        return f"{self.text} ({self.remark})" if self.remark else self.text


@dataclass(frozen=True)
class Summary:
    label: str  # such as "Leak: at least membership"
    meaning: str  # of the kind of leak; empty for another verdict
    advice: str
    caution: str  # on its reference, if that needs one
    figures: tuple[RiskFigure, ...]  # worst kind first
    worst: RiskFigure | None  # of the kind of leak
    genes: str  # such as "30 genes"; empty where no leak is counted in genes
    evidence: tuple[str, ...]  # short phrases on what a leak rests on

    @property
    def genes_sentence(self) -> str:
        if not self.genes:
            return ""
        return f"{self.genes} {'is' if self.genes == '1 gene' else 'are'} enough for a leak to show. {PANELS}"

    @property
    def sentences(self) -> list[tuple[str, str]]:
        """The three figures, then any genes needed and any caution, each under its heading."""
        genes = [("Genes needed", self.genes_sentence)] if self.genes else []
        caution = [("Caution", self.caution)] if self.caution else []
        return [*((each.title, each.sentence) for each in self.figures), *genes, *caution]


def summary_of(generator: Generator) -> Summary:
    figures = {kind: _figure(generator, kind) for kind in LEAK_KINDS}
    kind = generator.leak_kind
    meaning, advice = (LEAK_KINDS[kind].who_learns, LEAK_KINDS[kind].advice) if kind else ("", "")
    if generator.is_at_least:
        meaning, advice = f"{meaning} {UNTESTED}", AS_REAL_DATA if kind == "membership" else advice
    return Summary(
        label=label(generator),
        meaning=meaning,
        advice=advice,
        caution=generator.caution,
        figures=tuple(figures.values()),
        worst=figures[kind] if kind else None,
        genes=counted(generator.genes_needed, "gene") if generator.genes_needed else "",
        evidence=_evidence(generator),
    )


def label(generator: Generator) -> str:
    """Such as "Leak: records"."""
    return ": ".join(filter(None, (words.VERDICT_NAMES[generator.verdict], _kind_in_words(generator))))


def verdict_in_words(verdict: str, leak_kind: str | None = None) -> str:
    """Such as "leak (membership)"."""
    return words.VERDICT_NAMES[verdict].lower() + (f" ({leak_kind})" if leak_kind else "")


def verdict_of(generator: Generator) -> str:
    """Such as "leak (at least membership)"."""
    return verdict_in_words(generator.verdict, _kind_in_words(generator))


def _kind_in_words(generator: Generator) -> str | None:
    kind = generator.leak_kind
    return f"at least {kind}" if kind and generator.is_at_least else kind


def _figure(generator: Generator, kind: LeakKind) -> RiskFigure:
    risk = generator.risks[kind]
    if risk is None:
        reason = generator.unmeasured_risks.get(kind, "")
        return RiskFigure(kind, "not_measured", words.NOT_MEASURED, "", f"{words.NOT_MEASURED}. {reason}")
    if risk.form == "upper_limit":
        limit = f"at most {words.percent(rounded_up(risk.high))}"
        return RiskFigure(kind, risk.form, "None found", limit, _NONE_FOUND[kind].format(limit), risk.high)
    if risk.form == "lower_limit":
        share, remark = rounded_down(risk.low), ""
        text = amount = f"at least {words.percent(share)}"
        if not share:  # "at least 0%" would say nothing
            text, remark, amount = "found", "size unknown", "an unknown share"
    else:
        estimate = Estimate(value=risk.value, low=risk.low, high=risk.high)
        share, remark = risk.value, words.span(estimate)
        text, amount = words.percent(share), words.with_interval(estimate)
    sentence = _FOUND[kind].format(amount, files=words.the_files(generator))
    if kind == "membership" and generator.recognised:
        sentence = f"{sentence.removesuffix('.')}, {_recognising(generator.recognised)}."
    return RiskFigure(kind, risk.form, text.capitalize(), remark, sentence, share)


def _recognising(found: Recognised) -> str:
    patients, others = words.percent(found.share.value), words.percent(found.false_positive_rate)
    return f"and they recognise {patients} of the patients and wrongly name {others} of other people"


def _evidence(generator: Generator) -> tuple[str, ...]:
    if generator.verdict != "leak":
        return ()
    phrases = [_source(finding) for finding in generator.findings[:1]]
    if generator.survives_remeasuring is not None:
        phrases.append(_REMEASURED[generator.survives_remeasuring])
    if len(generator.replicates) > 1:
        together = generator.only_together
        phrases.append("It leaks only from all files together" if together else "One file alone leaks")
    return tuple(phrases)


def _source(finding: Finding) -> str:
    names = [words.shortened(name, 20) for name in finding.columns[:_MOST_COLUMNS]]
    more = f" +{len(finding.columns) - len(names):,}" if len(finding.columns) > len(names) else ""
    where = f" in {finding.layer}" if finding.layer else ""
    title = finding.title or finding.kind.replace("_", " ").capitalize()  # 1.0 saved no titles
    return title + where + (f": {', '.join(names)}{more}" if names else "")
