"""One generator's verdict, from its worst finding and never from an average."""

from dataclasses import dataclass

from privacy_core.attacks.registry import ATTACKS, COPY_CHECKS, spec_of
from privacy_core.attacks.spec import AS_REAL_DATA, LEAK_KINDS, LeakKind
from privacy_core.errors import name_list
from privacy_core.settings import Settings
from privacy_core.stats.clearance import Evidence, blind_spot, obstacle_to_clearing, obstacle_to_limits
from privacy_core.stats.findings import (
    beyond_chance,
    budget_finding,
    copy_finding,
    excess_finding,
    patients_found,
    united,
)
from privacy_core.stats.intervals import bounded, wilson
from privacy_core.stats.power import detectable_excess
from privacy_core.stats.results import Finding, Judgement, Result, Risk, Verdict, strength, strongest
from privacy_core.stats.risks import (
    corrected_size,
    largest_possible,
    lower_limit,
    measured,
    of_kind,
    size_of,
    three_risks,
    unproven_size,
)
from privacy_core.values import Estimate, rounded_up

_CLEARED = "The committee can weigh this result. It covers these attacks and this very file, and proves nothing beyond."
_NEEDS_HOLDOUT = "It takes a usable holdout, or trial runs, to rule this out."
_NO_REFERENCE = "No attack of this kind had a fair comparison."
_TOGETHER = "That is with all {} replicates together"
_UNSIZED = Estimate(value=0, low=0, high=1)
_COPYING = [name for name, check in COPY_CHECKS.items() if check.is_copy]
_COPYING_OR_NAMING = [name for name, check in COPY_CHECKS.items() if check.leak_kind == "records"]


@dataclass(frozen=True)
class _Leak:
    finding: Finding
    size: Estimate | None = None
    is_lower_limit: bool = False
    weight: float = 0.0  # orders leaks of one kind
    in_one_file: bool = True

    @property
    def risk(self) -> Risk:
        if self.size and not self.is_lower_limit:
            return measured(self.size)
        return lower_limit(self.size or _UNSIZED)


def judge(evidence: Evidence, settings: Settings) -> Judgement:
    leaks, detectable = _leaks(evidence, settings), _detectable(evidence, settings)
    findings, kind = [leak.finding for leak in leaks], leaks[0].finding.leak_kind if leaks else None
    seen = evidence.objection if evidence.outsiders_were_seen else None
    caution = f"{seen.partition(':')[0]}, so a leak may be larger than shown." if seen else ""
    share_copied, share_in_files = (
        wilson(patients_found(evidence.copies, checks), evidence.patients, settings.confidence)
        if evidence.copies
        else None
        for checks in (_COPYING, _COPYING_OR_NAMING)
    )
    risks, unmeasured = three_risks(
        _largest_leaks(leaks, share_in_files), _upper_limits(evidence, settings, share_copied), share_copied
    )
    verdict: Verdict
    if kind:
        first_step = AS_REAL_DATA if kind == "membership" and unmeasured else LEAK_KINDS[kind].advice
        verdict, advice = "leak", f"{first_step} {findings[0].advice}"
        summary = f"{findings[0].message} {caution}".strip()
        findings[0] = findings[0].model_copy(update={"advice": advice})
    elif evidence.failures and not evidence.results:
        verdict, summary, advice = "inconclusive", evidence.failures[0], "Mend the file, and assess it again."
    elif obstacle := obstacle_to_clearing(evidence, settings):
        verdict, advice = "inconclusive", obstacle[1]
        summary = (
            f"{_what_showed(evidence, settings)}, but that does not clear this release: {' '.join(obstacle)}"
        )
    else:
        verdict, advice = "no_leak_found", _CLEARED
        bound, noticed = rounded_up(evidence.upper_bound or 0), rounded_up(detectable or 1)
        summary = (
            f"{_what_showed(evidence, settings)}. The excess risk from these membership attacks is at most "
            f"{bound:.0%}, and they would have noticed {noticed:.0%}. Other attacks could do better."
        )

    if evidence.unattacked and not kind:
        summary += f" Not attacked, only searched for real values: {name_list(evidence.unattacked)}."
    sizes = [leak.size for leak in leaks if leak.size and leak.finding.leak_kind == kind]
    suspected = unproven_size(evidence.membership, settings.confidence)
    best = strongest_membership(evidence.membership)
    genes = [each.known_genes for each in evidence.results if each.established and each.known_genes]
    failures = [Finding(kind="failure", title="Not assessed", message=each) for each in evidence.failures]
    return Judgement(
        name=evidence.name,
        verdict=verdict,
        summary=summary,
        advice=advice,
        findings=(*findings, *failures),
        leak_kind=kind,
        copied=share_copied,
        worst_leak=max(sizes, key=lambda size: (size.value, size.low), default=suspected),
        upper_bound=evidence.upper_bound,
        detectable_excess=detectable,
        recognised=best.recognised if best else None,
        only_together=bool(leaks) and not any(leak.in_one_file for leak in leaks),
        caution=caution,
        risks=risks,
        unmeasured_risks=unmeasured,
        genes_needed=min(genes, default=None),
    )


def _largest_leaks(leaks: list[_Leak], in_files: Estimate | None) -> dict[LeakKind, Risk]:
    """The largest leak of each kind. Patients whom different checks find add up."""
    shown: dict[LeakKind, Risk] = {}
    for kind in LEAK_KINDS:
        sizes = [leak.risk for leak in leaks if leak.finding.leak_kind == kind]
        if sizes:
            sizes += [measured(in_files)] if kind == "records" and in_files else []
            shown[kind] = max(sizes, key=lambda size: (size.value, size.low))
    return shown


def _upper_limits(
    evidence: Evidence, settings: Settings, copied: Estimate | None
) -> dict[LeakKind, Estimate | str]:
    """For each kind, how large a leak the tests leave possible, or why they cannot tell."""
    blind = blind_spot(evidence)
    limits: dict[LeakKind, Estimate | str] = {"records": blind[1] if blind else copied or _NO_REFERENCE}
    for kind in ("attributes", "membership"):
        tests = of_kind(evidence.tested, kind)
        if not (blind or evidence.outsiders or evidence.objection):
            limits[kind] = _NEEDS_HOLDOUT
        elif obstacle := obstacle_to_limits(evidence, settings, [kind]):
            limits[kind] = f"{obstacle[0][:1].upper()}{obstacle[0][1:]} {obstacle[1]}"
        elif not (size := largest_possible(tests, settings.confidence)):
            limits[kind] = _NO_REFERENCE
        elif kind == "membership" and evidence.upper_bound is not None:
            # The very bound that clears a release, whatever confidence the settings choose.
            limits[kind] = bounded(min(size.value, evidence.upper_bound), 0, evidence.upper_bound)
        else:
            limits[kind] = size
    return limits


def strongest_membership(results: list[Result]) -> Result | None:
    """The established membership result with the best evidence."""
    return strongest(
        each for each in results if each.established and ATTACKS[each.attack].is_auc and not each.further
    )


def _leaks(evidence: Evidence, settings: Settings) -> list[_Leak]:
    """Worst kind first. Each copy check speaks of all replicates together, and each attack from its strongest test."""
    leaks = []
    for key in dict.fromkeys(key for copies in evidence.copies for key in copies):
        finds = [each[key] for each in evidence.copies if key in each]
        found = united(finds)
        finding = copy_finding(*key, found)
        if all(found.patients.sum() > each.patients.sum() for each in finds):
            finding = _with_remark(finding, _TOGETHER.format(len(evidence.copies)))
        share = wilson(beyond_chance(found), evidence.patients, settings.confidence)
        leaks.append(_Leak(finding, share, weight=share.value))
    established = [result for result in evidence.tested if result.established]
    for attack in ATTACKS:
        if of_attack := [result for result in established if result.attack == attack]:
            leaks.append(_excess_leak(of_attack, evidence, settings))
    if evidence.refuted_budget:
        leaks.append(_Leak(budget_finding(evidence.refuted_budget)))
    return sorted(
        leaks, key=lambda leak: ([*LEAK_KINDS].index(leak.finding.leak_kind or "membership"), -leak.weight)
    )


def _excess_leak(established: list[Result], evidence: Evidence, settings: Settings) -> _Leak:
    worst = max(established, key=strength)
    size = corrected_size(size_of(worst), len(evidence.tested), settings.confidence)
    finding = excess_finding(worst, size, against_peers=not evidence.outsiders)
    in_one_file = any(result.replicate is not None for result in established)
    if worst.replicate is None:
        files = len({result.replicate for result in evidence.results} - {None})
        alone = "one alone shows it too" if in_one_file else "no single one shows it"
        finding = _with_remark(finding, f"{_TOGETHER.format(files)}; {alone}")
    weight = size.low / (2 if worst.predicates else 1)  # singling out counts tries, not people
    return _Leak(finding, size, evidence.may_understate, weight, in_one_file)


def _with_remark(finding: Finding, remark: str) -> Finding:
    return finding.model_copy(update={"message": f"{finding.message} {remark}."})


def _detectable(evidence: Evidence, settings: Settings) -> float | None:
    if not evidence.outsiders or not evidence.membership:
        return None
    sizes = max((result.patients or 0, result.reference_patients or 0) for result in evidence.membership)
    return max(detectable_excess(*sizes, len(evidence.tested)), settings.leak_tolerance)


def _what_showed(evidence: Evidence, settings: Settings) -> str:
    """A gain under the tolerance is no leak, but neither is it chance."""
    slight = next((result for result in evidence.tested if result.beyond_chance), None)
    if slight is None:
        return "No leak showed"
    title, tolerance = spec_of(slight.attack, slight.method).title.lower(), settings.leak_tolerance
    return f"One attack ({title}) gained beyond chance, though under the tolerance of {tolerance:.0%}"
