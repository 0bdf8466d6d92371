"""Brings results and settings that an earlier release saved up to today's format. Nothing saved is lost."""

from typing import Any

from privacy_core.attacks.spec import LEAK_KINDS, LeakKind
from privacy_core.stats.results import Result, Risk, strength
from privacy_core.stats.risks import lower_limit, measured, of_kind, size_of, three_risks
from privacy_core.values import Estimate

_ATTACKS = {"singling_out_univariate", "singling_out_multivariate", "linkability", "inference", "membership"}
_FIRST_METHODS = {"nearest", "span", "mahalanobis", "value_reuse", "value_gap"}
_TRACING = {"mean_tracing", "class_tracing", "variance_tracing", "peak", "windows", "sorted_values"}
# By format: all that there were to choose from.
_EVERY = {
    1: {"attacks": _ATTACKS, "membership_methods": _FIRST_METHODS},
    2: {"attacks": _ATTACKS, "membership_methods": _FIRST_METHODS | _TRACING},
}
_PREDATES = "This result predates attacks that find such leaks. Run the attacks again."
# Format 1 did not say which attack made a finding, but it worded membership in this one way.
_MEMBERSHIP_MESSAGE = "An attacker who holds a person's profile"
_LEAK_KINDS = {
    "copied": "records",
    "disguised_copy": "records",
    "identifiers": "records",
    "row_order": "attributes",
    "excess": "attributes",
    "refuted_epsilon": "membership",
}


def migrated_settings(saved: dict[str, Any], version: int) -> dict[str, Any]:
    """Settings that chose all the attacks or methods that there were choose all that there are."""
    every = _EVERY.get(version, {})
    return {
        name: value
        for name, value in saved.items()
        if not (name in every and isinstance(value, list | tuple) and set(map(str, value)) == every[name])
    }


def version_of_attacks(saved: dict[str, Any]) -> int:
    """The format of the release that ran a result's attacks. 1.1 saved a result of 1.0 again in its own, undated."""
    if saved.get("migrated_from") in (1, 2):
        return saved["migrated_from"]
    return saved["format_version"] if saved.get("created_at") else 1


def migrated_result(saved: dict[str, Any]) -> dict[str, Any]:
    """From format 1 or 2. A damaged document raises KeyError, TypeError or AttributeError."""
    if saved["format_version"] == 1:
        saved = _from_format_1(saved)
    version = version_of_attacks(saved)
    generators = [each | _risks(each, version) for each in saved["generators"]]
    return saved | {"format_version": 3, "migrated_from": version, "generators": generators}


def _risks(saved: dict[str, Any], version: int) -> dict[str, Any]:
    """What was found stands. Only a limit on membership, which 1.1 stated itself, is still one."""
    results = [Result.model_validate(each) for each in (*saved["results"], *saved.get("stacked", ()))]
    copied, worst = (
        Estimate.model_validate(saved[name]) if saved[name] else None for name in ("copied", "worst_leak")
    )
    shown: dict[LeakKind, Risk] = {}
    for kind in {each["leak_kind"] for each in saved["findings"]} - {None}:
        established = [each for each in of_kind(results, kind) if each.established]
        size = size_of(max(established, key=strength)) if established else None
        if kind == saved["leak_kind"] and version > 1:
            size = worst
        elif kind == "records":
            size = copied
        against_holdout = kind == "membership" and saved["reference_kind"] == "holdout"
        is_whole = version > 1 and (kind == "records" or against_holdout)
        shown[kind] = (
            measured(size) if size and is_whole else lower_limit(size or Estimate(value=0, low=0, high=1))
        )
    limits: dict[LeakKind, Estimate | str] = dict.fromkeys(LEAK_KINDS, _PREDATES)
    if version > 1 and saved["verdict"] == "no_leak_found" and worst:
        limits["membership"] = worst
    risks, unmeasured = three_risks(shown, limits, copied)
    return {"risks": risks, "unmeasured_risks": unmeasured}


def _from_format_1(saved: dict[str, Any]) -> dict[str, Any]:
    cohort, generators = saved["cohort"], [_generator(each) for each in saved["generators"]]
    genes = {"name": "genes", "kind": "continuous", "columns": cohort["genes"]}
    # A file that stands twice is one release; one kept in several files is named once among the replicates.
    files = {each["sha256"] for each in saved.get("inputs", ()) if each["role"] == "release"}
    releases = sum(len(each["replicates"]) for each in generators)
    return saved | {
        "created_at": None,
        "cohort": {"layers": [genes] if cohort["genes"] else []} | cohort,
        "generators": generators,
        "attempts": {
            "on_this_holdout": min(releases, len(files) or releases) if cohort["holdout_patients"] else 0
        },
    }


def _generator(saved: dict[str, Any]) -> dict[str, Any]:
    findings = [each | {"leak_kind": _leak_kind(each)} for each in saved["findings"]]
    found = {each["leak_kind"] for each in findings}
    kind = next((each for each in LEAK_KINDS if each in found), None)
    return saved | {
        "findings": findings,
        "leak_kind": kind,
        "advice": LEAK_KINDS[kind].advice if kind else "",
    }


def _leak_kind(finding: dict[str, Any]) -> str | None:
    if finding["message"].startswith(_MEMBERSHIP_MESSAGE):
        return "membership"
    return _LEAK_KINDS.get(finding["kind"])
