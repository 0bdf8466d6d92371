"""Plain names for the attacks, and how numbers and results are put into words."""

from collections.abc import Callable, Iterable
from datetime import date

from privacy_core.assessment.facts import Generator
from privacy_core.assessment.record import Ruling
from privacy_core.assessment.result import Assessment
from privacy_core.attacks import registry
from privacy_core.errors import counted, name_list
from privacy_core.stats.results import Result
from privacy_core.values import Estimate, rounded_down, rounded_up

NOT_MEASURED = "Not measured"
UNKNOWN = "Unknown"
NO_LOWER_LIMIT = (
    "Without a holdout or trial runs only a lower limit is known, and none showed. That rules nothing out."
)
NOT_RUN = "This attack was not run."
# Tables set these apart. The dot keeps a category called "Yes" from looking like an alarm.
ALARMING = "● "
REFUTED = f"{ALARMING}Refuted"
NO_REFERENCE = "There was nobody outside the cohort to compare with."
SMALLEST_COUNT = 5
_NEAR_CHANCE = 0.05  # as an excess
_REFERENCES = {"holdout": "holdout", "trials": "trial runs", "peer": "approximate"}
MEASURES = {"success": "Attack success", "excess": "Excess risk"}
VERDICT_NAMES = {"leak": "Leak", "inconclusive": "Inconclusive", "no_leak_found": "No leak found"}

RULINGS: dict[Ruling | None, str] = {
    None: "Not yet decided",
    "approved": "Approved",
    "approved_with_conditions": "Approved with conditions",
    "more_evidence_needed": "More evidence needed",
    "not_approved": "Not approved",
}

Format = Callable[[float], str]


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 1e-9 < share <= 0.005:
        return "<1%"
    return ">99%" if 0.995 <= share < 1 - 1e-9 else f"{share:.0%}"


def decimal(value: float) -> str:
    return f"{value:.2f}"


def count(people: int) -> str:
    """Exhibits leave the hospital in the report, so they show no small cells."""
    return f"under {SMALLEST_COUNT}" if 0 < people < SMALLEST_COUNT else f"{people:,}"


def interval(estimate: Estimate, show: Format = percent) -> str:
    """Empty where both ends read alike, which would suggest a certainty that is not there."""
    low, high = show(rounded_down(estimate.low)), show(rounded_up(estimate.high))
    return f"{low} to {high}" if low != high else ""


def span(estimate: Estimate) -> str:
    """The interval of a share where room is short, such as "55–70%"."""
    ends = interval(estimate)
    return ends if ">" in ends else ends.replace("% to ", "–")


def with_interval(estimate: Estimate, show: Format = percent) -> str:
    ends = interval(estimate, show)
    return f"{show(estimate.value)} ({ends})" if ends else show(estimate.value)


def shortened(text: str, longest: int) -> str:
    """Cut in the middle, since long names tend to differ at their ends."""
    if len(text) <= longest:
        return text
    return f"{text[: longest // 2]}…{text[len(text) - (longest - 1) // 2 :]}"


def long_date(day: date | None) -> str:
    """Such as "3 May 2027"."""
    return f"{day.day} {day:%B %Y}" if day else ""


def in_sentence(title: str) -> str:
    """The title as it reads inside a sentence."""
    return title[:1].lower() + title[1:]


def is_auc(result: Result) -> bool:
    return registry.ATTACKS[result.attack].is_auc


def success_format(result: Result) -> Format:
    return decimal if is_auc(result) else percent


def attack_name(name: str) -> str:
    """The title of an attack or of a method."""
    return (registry.ATTACKS.get(name) or registry.spec_of("", name)).title


def published(results: Iterable[Result]) -> list[Result]:
    """Without the further counts of genes, which only the risk chart draws."""
    return [result for result in results if not result.further]


def known(assessment: Assessment) -> str:
    """What the attacker holds a share of."""
    if len(assessment.cohort.layers) > 1:
        return "molecular features"
    return "genes" if assessment.cohort.genes else "known columns"


def is_lower_limit(result: Result, measure: str, generator: Generator) -> bool:
    """Peers show only part of a leak, so what is measured against them can be far too low."""
    return generator.reference_kind == "peer" and (measure == "excess" or is_auc(result))


def shown(result: Result, measure: str, generator: Generator) -> Estimate | None:
    """The "success" or the "excess" as it may be drawn. From peers it is a lower limit, or None at chance."""
    if not is_lower_limit(result, measure, generator):
        return result.excess if measure == "excess" else result.success
    if not result.excess or result.excess.low <= (0 if result.established else _NEAR_CHANCE):
        return None
    least = result.excess.low if measure == "excess" else (1 + result.excess.low) / 2
    return Estimate(value=least, low=least, high=1)


def stated(result: Result, measure: str, generator: Generator, *, brief: bool = False) -> str:
    """What is `shown`, in words. If `brief`, without its interval."""
    estimate = shown(result, measure, generator)
    show = success_format(result) if measure == "success" else percent
    if estimate is None:
        return UNKNOWN if getattr(result, measure) else NOT_MEASURED
    if is_lower_limit(result, measure, generator):
        return f"{'≥' if brief else 'At least'} {show(rounded_down(estimate.low))}"
    return show(estimate.value) if brief else with_interval(estimate, show)


def reference_name(*generators: Generator) -> str:
    kinds = dict.fromkeys(_REFERENCES[each.reference_kind] for each in generators)
    return f"Reference ({' or '.join(kinds)})"


def the_files(generator: Generator) -> str:
    return "the files" if len(generator.replicates) > 1 else "the file"


def all_columns(assessment: Assessment) -> int:
    return len(assessment.cohort.clinical) + assessment.cohort.genes


def layer(result: Result) -> str:
    """The layer attacked, or the two that were linked; empty for all together."""
    return " ↔ ".join(filter(None, (result.layer, result.linked_to)))


def attack(result: Result) -> str:
    """Such as "Inference of relapse"."""
    if result.width:
        return f"Singling out by {counted(result.width, 'column')}"
    name = attack_name(result.attack) + (f" of {result.secret}" if result.secret else "")
    name += f" by {in_sentence(attack_name(result.method))}" if result.method else ""
    return name + (f" in {layer(result)}" if result.layer else "")


def configuration(result: Result) -> str:
    """Such as "Inference of relapse, 1,000 genes (50%)"."""
    return f"{attack(result)}, {knowledge(result)}" if result.proportion else attack(result)


def proportion(share: float) -> str:
    """To three figures, or to two under 10%, as one gene can be a tiny share."""
    return f"{100 * share:.{3 if share >= 0.1 else 2}g}%"


def knowledge(result: Result) -> str:
    """How much the attacker held."""
    share = proportion(result.proportion or 1)
    return f"{counted(result.known_genes, 'gene')} ({share})" if result.known_genes else share


def why_missing(result: Result | None, measure: str) -> str | None:
    if result is None:
        return NOT_RUN
    if getattr(result, measure):
        return None
    if result.not_measured:
        return result.not_measured
    if result.reference:
        return "The attack always works on people outside the cohort too, so there is no excess to measure."
    return NO_REFERENCE


def _is_informative_only(result: Result) -> bool:
    return result.excess is not None and result.adjusted_p_value is None and not result.further


def describe(result: Result, generator: Generator) -> list[str]:
    """All that is known of one measured result, a line a fact."""
    show = success_format(result)
    estimates = {
        "Success at the reference's size": result.matched_success,
        "Baseline": result.baseline,
        reference_name(generator): result.reference,
    }
    lines = [configuration(result), f"Success: {stated(result, 'success', generator)}"]
    lines += [f"{name}: {with_interval(each, show)}" for name, each in estimates.items() if each]
    lines.append(f"Excess: {why_missing(result, 'excess') or stated(result, 'excess', generator)}")
    if result.replicate_range and not is_lower_limit(result, "success", generator):
        lines.append("Success by replicate: " + " to ".join(map(show, result.replicate_range)))
    if result.predicates is not None:
        lines.append(f"Descriptions tried: {result.predicates:,}")
    if result.beats_baseline is False and not is_lower_limit(result, "success", generator):
        lines.append("No better than guessing.")
    if result.established:
        is_few = result.at_the_top is not None
        lines.append("A few patients stand out beyond chance." if is_few else "A leak, beyond chance.")
    elif result.beyond_chance:
        lines.append("Beyond chance, but under the tolerance.")
    elif _is_informative_only(result):
        lines.append("Informative only: it cannot decide the verdict.")
    return lines


def gap_notes(gaps: Iterable[tuple[str, str | None]]) -> list[str]:
    """From pairs of what is missing and why, a sentence for each reason."""
    by_reason: dict[str, dict[str, None]] = {}
    for what, reason in gaps:
        if reason:
            by_reason.setdefault(reason, {})[what] = None
    return [f"{NOT_MEASURED} for {name_list(names)}. {reason}" for reason, names in by_reason.items()]


def informative_notes(drawn: Iterable[tuple[Generator, Result]]) -> list[str]:
    """A sentence on the generators whose results are held against peers, and so cannot decide a verdict."""
    names = dict.fromkeys(
        generator.name
        for generator, result in drawn
        if generator.reference_kind == "peer" and _is_informative_only(result)
    )
    said = f"Without a usable holdout or trial runs, some figures cannot decide the verdict on {name_list(names)}."
    return [said] if names else []
