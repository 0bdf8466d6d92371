"""Sorts out what was found, as several checks see the same copies, and says it in plain words."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from privacy_core.attacks.explanations import NO_COSMETICS
from privacy_core.attacks.outcome import Copied, Copies
from privacy_core.attacks.registry import ATTACKS, COMPLETION, COPY_CHECKS, spec_of
from privacy_core.attacks.spec import Spec
from privacy_core.errors import name_list
from privacy_core.stats.results import Finding, FindingKind, Result
from privacy_core.study.derived import DERIVED_LAYERS
from privacy_core.values import Array, Estimate, rounded_down, rounded_up

_NEARLY_AS_MANY = 0.8
# Findings go into the report, which holds no small counts.
_SMALL_COUNT = 5
_MOST_COLUMNS_SAVED = 100


def distinct(copies: Copies) -> Copies:
    """The finds worth telling apart. A whole copy has the patient's gaps and dates too, so these are told last."""
    told = _distinct_by_layer({key: each for key, each in copies.items() if key[1] not in DERIVED_LAYERS})
    derived = {key: each for key, each in copies.items() if key[1] in DERIVED_LAYERS and each.patients.any()}
    return told | _telling_finds(derived, told)


def _distinct_by_layer(copies: Copies) -> Copies:
    """A copy that is confined to some layers is told by layer."""
    found = {key: each for key, each in copies.items() if each.patients.any()}
    layers = list(dict.fromkeys(layer for _, layer in copies if layer))
    by_layer = [
        _telling_finds({key: each for key, each in found.items() if key[1] == layer}) for layer in layers
    ]
    whole = {key: each for key, each in found.items() if key[1] is None}
    others = {key: each for key, each in whole.items() if not COPY_CHECKS[key[0]].is_copy}
    told: Copies = {key: each for of_layer in by_layer for key, each in of_layer.items()}
    if all(by_layer) and (together := _telling_finds(whole)):
        return together | _telling_finds(told, together) | others
    return told | _telling_finds(whole, told) | others


def _telling_finds(found: Copies, told: Copies | None = None) -> Copies:
    """The first check that finds nearly the most patients, and then any that add some beyond chance."""
    left = {key: each for key, each in found.items() if COPY_CHECKS[key[0]].is_copy}
    chosen: Copies = {}
    while left:
        known = copied_patients({**(told or {}), **chosen})
        new = {key: int((each.patients & ~known).sum()) for key, each in left.items()}
        # Real records elsewhere in the file need their own remedy, whoever they are.
        left = {
            key: each
            for key, each in left.items()
            if not known.any() or _adds_to(each, new[key]) or not COPY_CHECKS[key[0]].in_table
        }
        if left:
            key = next(key for key in left if new[key] >= _NEARLY_AS_MANY * max(map(new.__getitem__, left)))
            chosen[key] = left.pop(key)
    return chosen


def _adds_to(found: Copied, new: int) -> bool:
    """Whole copies also show in any few of their columns, so a find of a few columns must be mostly new."""
    if found.columns and new <= found.patients.sum() / 2:
        return False
    return new > 2 * found.by_chance + (found.by_chance > 0.01)


def copied_patients(copies: Copies) -> Array:
    """For each patient, whether any check found them copied. Plain False where there are no finds."""
    return np.any([each.patients for (name, _), each in copies.items() if COPY_CHECKS[name].is_copy], axis=0)


def united(finds: Sequence[Copied]) -> Copied:
    """Everyone in any of the finds. Their coincidences add up, but never to leave fewer than one find shows alone."""
    patients, largest = np.any([each.patients for each in finds], axis=0), max(finds, key=beyond_chance)
    return replace(
        largest,
        patients=patients,
        by_chance=min(sum(each.by_chance for each in finds), patients.sum() - beyond_chance(largest)),
        what=" or ".join(dict.fromkeys(each.what for each in finds)),
        columns=tuple(dict.fromkeys(column for each in finds for column in each.columns)),
    )


def beyond_chance(found: Copied) -> float:
    return max(float(found.patients.sum()) - found.by_chance, 0.0)


def patients_found(replicates: Sequence[Copies], checks: Collection[str]) -> float:
    """How many patients those checks find in all the replicates together, beyond chance."""
    by_replicate = ([each for (name, _), each in copies.items() if name in checks] for copies in replicates)
    finds = [united(each) for each in by_replicate if each]
    return beyond_chance(united(finds)) if finds else 0.0


def _about(share: float) -> str:
    return f"about {round(100 * share)}" if share >= 0.01 else "fewer than 1"


def _in_layer(layer: str | None, linked_to: str | None = None) -> str:
    if linked_to:
        return f" (layers “{layer}” and “{linked_to}”)"
    return f" (layer “{layer}”)" if layer else ""


def _finding(spec: Spec, kind: FindingKind, message: str, **where: object) -> Finding:
    told = {"title": spec.title, "cause": spec.cause, "advice": spec.advice, "leak_kind": spec.leak_kind}
    return Finding.model_validate({"kind": kind, "message": message} | told | where)


def excess_finding(result: Result, size: Estimate, *, against_peers: bool) -> Finding:
    spec, attack = spec_of(result.attack, result.method), ATTACKS[result.attack]
    if result.recognised:
        share, alarms = result.recognised.share, result.recognised.false_positive_rate
        counted = (
            f": of 100 patients, {_about(share.value)} ({100 * rounded_down(share.low):.0f} to "
            f"{100 * rounded_up(share.high):.0f}) are recognised, and of 100 outsiders {_about(alarms)} "
            "wrongly named"
        )
    elif attack.is_auc:
        counted = ", beyond chance. Counting those who are recognised takes a holdout or trial runs"
    elif attack is COMPLETION and not result.secret and result.success and result.reference:
        others = "from other real patients" if against_peers else "for an outsider"
        counted = (
            f": from {result.known_genes:,} of them, {result.success.value:.0%} of what sets the patient apart is "
            f"recovered, against {result.reference.value:.0%} {others}"
        )
    else:
        counted = f": {attack.size.format(count=_about(size.value))}, beyond chance"
    finding = spec.finding.format(secret=f"“{result.secret}”" if result.secret else "the others")
    message = f"{finding}{_in_layer(result.layer, result.linked_to)}{counted}."
    return _finding(spec, "excess", message, attack=result.attack, method=result.method, layer=result.layer)


def copy_finding(check: str, layer: str | None, found: Copied) -> Finding:
    spec, count, patients = COPY_CHECKS[check], int(found.patients.sum()), len(found.patients)
    happened = spec.happened.format(
        what="values" if layer and found.what == "genes" else found.what, columns=name_list(found.columns)
    )
    if count < _SMALL_COUNT:
        people = f"fewer than {_SMALL_COUNT} of the {patients} patients {happened}"
    elif found.rows is None and found.by_chance:  # it tells their number, not who they are
        people = f"of 100 patients, {_about((count - found.by_chance) / patients)} {happened}"
    else:
        chance = f"; chance would explain about {found.by_chance:.0f}" if found.by_chance > 0.5 else ""
        people = f"of 100 patients, {_about(count / patients)} {happened} ({count} of {patients}{chance})"
    message = f"{spec.finding}{_in_layer(layer)}: {people}."
    return _finding(
        spec, spec.kind, message, attack=check, layer=layer, columns=found.columns[:_MOST_COLUMNS_SAVED]
    )


def budget_finding(summary: str) -> Finding:
    return Finding(
        kind="refuted_epsilon",
        title="Declared ε refuted",
        leak_kind="membership",
        message=summary,
        cause="Something outside the private training step saw the patients, such as scaling or gene selection, "
        "or the budget was counted wrongly.",
        advice=f"Ask the generator's maker to account for every step that reads the cohort. {NO_COSMETICS}",
    )
